// Calls, arrays, objects, strings and JSON: a little of all that an interpreter does.
function fib(n) {
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

function countPrimes(limit) {
    var composite = [], count = 0;
    for (var i = 0; i <= limit; i++) composite.push(false);
    for (var p = 2; p <= limit; p++) {
        if (composite[p]) continue;
        count++;
        for (var m = p * p; m <= limit; m += p) composite[m] = true;
    }
    return count;
}

function tallyWords(count, seed) {
    var tally = {}, words = [];
    for (var i = 0; i < count; i++) {
        seed = (seed * 75 + 74) % 65537;
        words.push("w" + (seed % 509).toString(36));
    }
    words.join(" ").replace(/w1/g, "x").split(" ").forEach(function (word) {
        tally[word] = (tally[word] || 0) + 1;
    });
    return JSON.parse(JSON.stringify(Object.keys(tally).sort())).length;
}

function main(size) {
    var sum = 0;
    for (var round = 1; round <= size; round++)
        sum += fib(21) + countPrimes(30000) + tallyWords(4000, round);
    return sum;
}
