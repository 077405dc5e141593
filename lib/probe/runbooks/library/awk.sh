# shellcheck shell=sh disable=SC2016 # The single quotes hold awk.
# analyse PROGRAM runs awk with the functions below. Give it outside text through the environment:
# awk's -v would interpret backslashes.

analyse() {
    NOW=$(date +%s) awk '
    function human(kib,    unit) {
        for (unit = 1; kib >= 1024 && unit < 5; unit++) kib /= 1024
        return sprintf("%.1f %siB", kib, substr("KMGTP", unit, 1))
    }
    # From "1.5 MiB", "1.5MiB" or "1.5M".
    function kib(size,    unit) {
        unit = match(size, /[KMGTP]/) ? index("KMGTP", substr(size, RSTART, 1)) : 0
        for (size = unit ? size + 0 : 0; unit > 1; unit--) size *= 1024
        return size
    }
    function counted(number, noun) {
        return sprintf("%.0f %s%s", number, noun, number == 1 ? "" : noun ~ /s$/ ? "es" : "s")
    }
    function span(seconds) {
        if (seconds < 120) return seconds < 2 ? "a moment" : counted(int(seconds), "second")
        if (seconds < 7200) return counted(int(seconds / 60), "minute")
        return seconds < 172800 ? counted(int(seconds / 3600), "hour") : counted(int(seconds / 86400), "day")
    }
    # Cuts between words, since half a secret would no longer be known for one.
    function clip(text, most) {
        if (length(text) <= most) return text
        text = substr(text, 1, most)
        sub(/[^ ]*$/, "", text)
        return text "..."
    }
    function found(text, pattern) { return match(text, pattern) ? substr(text, RSTART, RLENGTH) : "" }
    function after(text, pattern) { return match(text, pattern) ? substr(text, RSTART + RLENGTH) : "" }
    function month(name) { return (index("JanFebMarAprMayJunJulAugSepOctNovDec", name) + 2) / 3 }
    function epoch(y, m, d, clock,    hms) {
        split(clock, hms, ":")
        if (m < 3) { y--; m += 12 }
        d += 365 * y + int(y / 4) - int(y / 100) + int(y / 400) + int((153 * (m - 3) + 2) / 5) - 719469
        return d * 86400 + hms[1] * 3600 + hms[2] * 60 + hms[3]
    }

    # In a row of a snapshot. The first match is the real one: free text comes last.
    function last_field(key) { return substr($0, index($0, " " key "=") + length(key) + 2) }
    function field(key,    value) {
        value = last_field(key)
        sub(/ .*/, "", value)
        return value
    }
    function who(    name, command) {
        name = field("name")
        gsub(/\\x20/, " ", name)
        command = last_field("command")
        return name " (pid " field("pid") ", user " field("user") (command == name ? "" : ": " clip(command, 160)) ")"
    }
    '"$1"
}
