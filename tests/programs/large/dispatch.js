// A long run of short instructions in no order, so that the interpreter's dispatch is much of the time.
function main(size) {
    var statements = ["a = b;", "b = 1;", "c = !a;", "a = -b;", "c = a < b;", "c = a === b;",
                      "a = b + b;", "b = a - a;", "c = null;", "c = true;", "b++;", "a = b * 0;"];
    var body = "", seed = 1;
    for (var i = 0; i < 400; i++) {
        seed = (seed * 75 + 74) % 65537;
        body += statements[seed % statements.length];
    }
    return new Function("n", "var a = 0, b = 0, c; while (n--) {" + body + "} return b;")(size * 2000);
}
