# How files were spelled in training; compile.sh says why that matters. A unit is one source as one
# call compiled it. A file is known by its key: its path from the top of the tree.
#
#   $B/units             unit, key, object, GCC's name for the counts
#   $B/UNIT/spellings    key, spelling; the source comes first
#   $B/UNIT/sum          a checksum of the code, leaving out strings and the system's headers;
#                        with BY_LINE, also of where each line stands
#
# ACTION is one of:
#   record    adds UNIT, from preprocessed text
#   find      prints the unit of SOURCE, whether it can be no other, and its name; from $B/units
#   respell   copies preprocessed text, and writes to MAPS the flags that put debug information right,
#             and to MAPS.sum the checksum

function absolute(path,    parts, kept, count, depth, i, result) {
    count = split(path ~ /^\// ? path : ENVIRON["HERE"] "/" path, parts, "/")
    for (i = 1; i <= count; i++)
        if (parts[i] == "..")
            depth -= depth > 0
        else if (parts[i] != "" && parts[i] != ".")
            kept[++depth] = parts[i]
    for (i = 1; i <= depth; i++)
        result = result "/" kept[i]
    return result
}

function key_of(path,    top) {
    path = absolute(path)
    for (top = ENVIRON["OPTMATRIX_TOP"]; index(path, top "/") != 1;)
        sub(/\/[^\/]*$/, "", top)
    return substr(path, length(top) + 2)
}

# The longest key of `table` with which the path ends, or "".
function match_key(path, table) {
    for (path = absolute(path); sub(/^[^\/]*\//, "", path);)
        if (path in table)
            return path
    return ""
}

BEGIN {
    FS = OFS = "\t"
    action = ENVIRON["ACTION"]
    spellings = ENVIRON["B"] "/" ENVIRON["UNIT"] "/spellings"
    sum = action == "record" ? "cksum >\"$B/$UNIT/sum\"" : "cksum >\"$MAPS.sum\""
    while (action == "respell" && (getline < spellings) > 0) {
        if (first == "")
            first = $2
        if (!($1 in spelled))
            spelled[$1] = $2
    }
    if (action == "record") {
        counts = ENVIRON["COUNTS"] != "" ? ENVIRON["COUNTS"] : "counts"
        print ENVIRON["UNIT"], key_of(ENVIRON["SOURCE"]), ENVIRON["OUTPUT"], counts >> (ENVIRON["B"] "/units")
    }
}

action == "find" {
    if (!($2 in unit) || $3 == ENVIRON["OUTPUT"]) {
        certain[$2] = $3 == ENVIRON["OUTPUT"] ? "yes" : "alone"
        unit[$2] = $1
        name[$2] = $4
    } else if (certain[$2] == "alone") {
        certain[$2] = "no"
    }
    next
}

/^# [0-9]+ "/ {
    line = substr($0, 3) - 1
    is_own = $0 !~ /" ([12] )?3( 4)?$/
}

# Strings are left out because they hold paths and dates.
!/^# [0-9]+ "/ && ++line && is_own && /[^ \t]/ {
    code = $0
    gsub(/"([^"\\]|\\.)*"|[ \t]+/, "", code)
    printf "%s%s", ENVIRON["BY_LINE"] ? line : "", code | sum
}

# A line marker, unless it is of a system header, of the working folder or of no file.
/^# [0-9]+ "[^<].*[^\/]"( [12])?$/ {
    from = index($0, "\"")
    path = substr($0, from + 1)
    sub(/"[^"]*$/, "", path)
    if (!(path in respelled)) {
        if (action == "record")
            print key_of(path), path > spellings
        key = match_key(path, spelled)
        respelled[path] = !markers++ && first != "" ? first : key != "" ? spelled[key] : path
        if (respelled[path] != path)
            printf "-fdebug-prefix-map=%s=%s\037", respelled[path], path > ENVIRON["MAPS"]
    }
    $0 = substr($0, 1, from) respelled[path] substr($0, from + 1 + length(path))
}

action == "respell" { print }

END {
    if (action != "find") {
        printf "\n" | sum
        close(sum)
    }
    key = action == "find" ? match_key(ENVIRON["SOURCE"], unit) : ""
    if (key != "")
        print unit[key], certain[key] == "no" ? "no" : "yes", name[key]
}
