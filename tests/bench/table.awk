# Lays out what the benchmarks print: their rows as one table, and then the rest as their methods.

function meets(figure, bound,    word) {
    if (figure !~ /^[0-9]/ || split(bound, word, " ") < 2)
        return 0
    figure += 0
    word[2] += 0
    return word[1] == "<" ? figure < word[2] : word[1] == "<=" ? figure <= word[2] : \
           word[1] == ">=" ? figure >= word[2] : word[1] == "=" && figure == word[2]
}

function verdict(figure, target, goal) {
    if (target == "")
        return ""
    if (!meets(figure, target))
        return "MISSED"
    return goal == "" || meets(figure, goal) ? "holds" : "holds; not the goal"
}

function add(line,    field, column) {
    rows++
    split(line, field, "\t")
    for (column = 1; column <= 6; column++) {
        cell[rows, column] = field[column]
        if (length(field[column]) > width[column])
            width[column] = length(field[column])
    }
    if (field[6] ~ /^(MISSED|FAILED)/)
        status = 1
}

function print_row(row,    line, column) {
    for (column = 1; column <= 6; column++)
        line = line sprintf("%-" width[column] "s  ", cell[row, column])
    sub(/ +$/, "", line)
    print line
}

BEGIN {
    FS = OFS = "\t"
    add("Measured\tOurs\tPeer\tTarget\tGoal\tResult")
}
$1 == "bench" {
    add(name = $2)
    heading = "\n" name "\n"
    next
}
$1 == "row" {
    add("  " $2 OFS $3 OFS $4 OFS $5 OFS $6 OFS verdict($3, $5, $6))
    next
}
$1 == "failed" {
    add("  " name ".sh ended with status " $2 "\t\t\t\t\tFAILED")
    next
}
$0 != "" {
    methods = methods heading "  " $0 "\n"
    heading = ""
}
END {
    for (row = 1; row <= rows; row++)
        print_row(row)
    printf "\nOn %s. Each peer ran in the same run.\n%s", machine, methods
    exit status
}
