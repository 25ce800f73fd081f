-- Short instructions of many kinds, so that the interpreter's dispatch is most of the time.
local function sieve(limit)
  local composite, count = {}, 0
  for i = 1, limit do composite[i] = false end
  for i = 2, limit do
    if not composite[i] then
      count = count + 1
      for j = i + i, limit, i do composite[j] = true end
    end
  end
  return count
end

local function collatz(limit)
  local longest = 0
  for start = 1, limit do
    local n, steps = start, 0
    while n ~= 1 do
      if n & 1 == 0 then n = n >> 1 else n = 3 * n + 1 end
      steps = steps + 1
    end
    if steps > longest then longest = steps end
  end
  return longest
end

local function orbit(size)
  local inside = 0
  for y = 0, size - 1 do
    for x = 0, size - 1 do
      local cr, ci, zr, zi, i = 2 * x / size - 1.5, 2 * y / size - 1, 0.0, 0.0, 0
      while i < 50 and zr * zr + zi * zi < 4 do
        zr, zi, i = zr * zr - zi * zi + cr, 2 * zr * zi + ci, i + 1
      end
      if i == 50 then inside = inside + 1 end
    end
  end
  return inside
end

print(sieve(300000), collatz(20000), orbit(200))
