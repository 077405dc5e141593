#!/bin/sh
# usage: requests.sh SUBJECT [PLACE ...]
# Counts the last hour's 5xx answers by log and by route, in common, combined, JSON and key=value logs.
# A route is blamed for five or more that are 5% of its requests; a log, for five that are 2% of its own.
# Those that mention SUBJECT come first.
# shellcheck disable=SC2016 # The single quotes hold awk.

subject=$1
shift
log_lines 60 "$@" | SUBJECT=$subject analyse_log '
    function member(names) { return found(after(text, "[\" {,](" names ")\"?[=:] ?\"?"), "^[^\" ,}]+") }
    function commonest(counts, key,    both, pair, best, most) {
        for (both in counts) {
            split(both, pair, SUBSEP)
            if (pair[1] == key && counts[both] > most) { most = counts[both]; best = pair[2] }
        }
        return best
    }
    function weight(key) { return bad[key] * (subject != "" && index(key, subject) ? 1e6 : 1) }
    function tell(kind, key,    upstream) {
        upstream = commonest(upstreams, key)
        printf "%s: %s%d of %s (%d%%) in %s, mostly with %s, starting %s ago%s\n", kind, (key in route ? route[key] " failed " : ""), bad[key],
            counted(all[key], "request"), 100 * bad[key] / all[key], file[key], commonest(statuses, key), span(first[key]),
            (upstream != "" ? ", from the upstream " upstream : "")
    }
    function count(key) {
        all[key]++
        if (status < 500) return
        if (!bad[key]++) first[key] = age
        file[key] = source
        statuses[key, status]++
        if ((upstream = member("upstream|upstream_addr|backend")) != "" && upstream != "-") upstreams[key, upstream]++
    }
    BEGIN { subject = ENVIRON["SUBJECT"] }
    {
        if (match(text, /"[A-Z]+ [^ ]+ HTTP\/[0-9.]+" [1-5][0-9][0-9]( |$)/)) {
            split(substr(text, RSTART + 1, RLENGTH), word, " ")
            path = word[2]; status = word[4] + 0
        } else {
            text = " " text
            status = member("status|status_code|statusCode|response_code|DownstreamStatus|http_status") + 0
            path = member("path|uri|url|request_uri|route|RequestPath")
            if (path == "") path = found(after(text, "(GET|POST|PUT|PATCH|DELETE|HEAD) "), "^/[^ \"]*")
            if (status < 100 || status > 599 || path == "") next
        }
        sub(/\?.*/, "", path)
        path = path "/"
        while (sub(/\/([0-9]+|[0-9a-f]+-[0-9a-f-]*[0-9][0-9a-f-]*-[0-9a-f]+)\//, "/:id/", path)) continue
        path = path == "//" ? "/" : substr(path, 1, length(path) - 1)
        requests++
        failures += status >= 500
        count(source)
        count(source " " path)
        if (status >= 500) route[source " " path] = clip(path, 200)
    }
    END {
        for (key in bad)
            if (bad[key] >= 5 && bad[key] >= all[key] * (key in route ? 0.05 : 0.02)) {
                if (key in route) suspect[key] = 1
                else if (worst == "" || weight(key) > weight(worst)) worst = key
            }
        for (shown = 0; shown < 3; shown++) {
            best = ""
            for (key in suspect) if (best == "" || weight(key) > weight(best)) best = key
            if (best == "" || 3 * weight(best) < top) break
            if (!shown) top = weight(best)
            if (!shown && worst != "" && 3 * top < weight(worst)) break
            tell("route", best)
            delete suspect[best]
        }
        if (!shown && worst != "") tell("everywhere", worst)
        printf "in all: %d of %s\n", failures, counted(requests, "request")
    }'
