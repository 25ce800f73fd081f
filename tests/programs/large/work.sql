-- Mostly arithmetic in the virtual machine, so that its dispatch is much of the time.
WITH RECURSIVE numbers(n, mixed) AS (
    SELECT 1, 1 UNION ALL SELECT n + 1, (mixed * 31 + n) % 1000003 FROM numbers WHERE n < 300000)
SELECT count(*), sum(mixed & 255), max(CASE WHEN n % 3 = 0 THEN mixed >> 2 ELSE mixed - n END)
FROM numbers;
