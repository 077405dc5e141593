# Lays out what the benchmarks print: their rows as one table, and then the rest as their methods.
# A peer and a goal go on lines of their own, so that the table fits on a page of the manual.

function meets(figure, bound,    word) {
    if (figure !~ /^[0-9]/ || split(bound, word, " ") < 2)
        return 0
    figure += 0
    word[2] += 0
    return word[1] == "<" ? figure < word[2] : word[1] == "<=" ? figure <= word[2] : \
           word[1] == ">=" ? figure >= word[2] : word[1] == "=" && figure == word[2]
}

function add_row(what, figure, target, result,    line) {
    line = sprintf("%-35s %-14s %-16s %s", what, figure, target, result)
    sub(/ +$/, "", line)
    table = table line "\n"
    if (result ~ /^(MISSED|FAILED)/)
        status = 1
}

# A peer is a name, a number and perhaps a unit.
function add_peer(peer) {
    match(peer, / [0-9.]+( [^ ]+)?$/)
    add_row("    beside " substr(peer, 1, RSTART - 1), substr(peer, RSTART + 1))
}

BEGIN {
    FS = "\t"
    add_row("Measured", "Figure", "Target", "Result")
}
$1 == "bench" {
    add_row(name = $2)
    heading = "\n" name "\n"
    next
}
$1 == "row" {
    add_row("  " $2, $3, $5, $5 == "" ? "" : meets($3, $5) ? "holds" : "MISSED")
    if ($6 != "")
        add_row("    its goal", "", $6, meets($3, $6) ? "met" : "unmet")
    if ($4 != "")
        add_peer($4)
    next
}
$1 == "failed" {
    add_row("  " name ".sh ended with status " $2, "", "", "FAILED")
    next
}
$0 != "" {
    methods = methods heading "  " $0 "\n"
    heading = ""
}
END {
    printf "%s\nOn %s. Each peer ran in the same run.\n%s", table, machine, methods
    exit status
}
