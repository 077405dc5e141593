#!/bin/sh
# usage: requests.sh SUBJECT [PLACE ...]
# Counts the last hour's 5xx answers by log and by route, in common, combined, JSON and key=value logs,
# and those of HAProxy, Gin, morgan and Rails.
# A route is blamed for five or more that are 5% of its requests; a log, for five that are 2% of its own.
# If the hour shows nothing that goes on, the last five minutes are judged alone: it could hide a burst.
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
        if (latest[key] <= 300) going_on = 1
        printf "%s: %s%d of %s (%d%%)%s in %s, mostly with %s, starting %s ago%s%s\n", kind, (key in route ? route[key] " failed " : ""), bad[key],
            counted(all[key], "request"), 100 * bad[key] / all[key], (key ~ /^lately/ ? " of the last five minutes" : ""), file[key],
            commonest(statuses, key), span(first[key]), (latest[key] > 600 ? " and ending " span(latest[key]) " ago" : ""),
            (upstream != "" ? ", from the upstream " upstream : "")
    }
    function count(key, name) {
        all[key]++
        if (status < 500) return
        if (!bad[key]++) first[key] = age
        latest[key] = age
        file[key] = source
        statuses[key, status]++
        if (name != "") route[key] = clip(name, 200)
        if (upstream != "" && upstream != "-") upstreams[key, upstream]++
    }
    function named_path() { return found(after(text, "[ \"](GET|POST|PUT|PATCH|DELETE|HEAD) +\"?"), "^/[^ \"]*") }
    function read_request(    word) {
        status = upstream = ""
        text = " " text
        gsub(/\\"/, "\"", text) # Docker keeps each line as a string of JSON.
        if (match(text, /"[A-Z]+ [^ ]+ HTTP\/[0-9.]+" [1-5][0-9][0-9]( |$)/)) {
            split(substr(text, RSTART + 1, RLENGTH), word, " ")
            path = word[2]; status = word[4]
        } else if (match(text, / [^ ]+\/[^ ]+ -?[0-9]+\/-?[0-9]+\/-?[0-9]+\/-?[0-9]+\/[+]?[0-9]+ [1-5][0-9][0-9] /)) { # HAProxy
            split(substr(text, RSTART, RLENGTH), word, " ")
            upstream = word[1]; status = word[3]; path = named_path()
        } else if (text ~ / Started [A-Z]+ "\//) started[source, found(text, "#[0-9]+[]]")] = named_path() # Rails
        else if (text ~ / Completed [1-5][0-9][0-9] /) {
            status = after(text, " Completed "); path = started[source, found(text, "#[0-9]+[]]")]
        } else {
            status = member("status|status_code|statusCode|response_code|DownstreamStatus|http_status")
            if ((path = member("path|uri|url|request_uri|route|RequestPath")) == "") path = named_path()
            if (status == "") status = found(after(text, "^ [[]GIN[]] [^|]*[|] |(GET|POST|PUT|PATCH|DELETE|HEAD) /[^ ]* "), "^[0-9]+ ")
        }
        status += 0
        if (status >= 500 && upstream == "") upstream = member("upstream|upstream_addr|backend")
        return status >= 100 && status <= 599 && path != ""
    }
    function judge(period,    key, suspect, worst, best, shown, top) {
        for (key in bad)
            if (index(key, period) == 1 && bad[key] >= 5 && bad[key] >= all[key] * (key in route ? 0.05 : 0.02)) {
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
    }
    BEGIN { subject = ENVIRON["SUBJECT"] }
    read_request() {
        sub(/\?.*/, "", path)
        path = path "/"
        while (sub(/\/([0-9]+|[0-9a-f]+-[0-9a-f-]*[0-9][0-9a-f-]*-[0-9a-f]+)\//, "/:id/", path)) continue
        path = path == "//" ? "/" : substr(path, 1, length(path) - 1)
        requests++
        failures += status >= 500
        count("hour " source, "")
        count("hour " source " " path, path)
        if (age > 300) next
        count("lately " source, "")
        count("lately " source " " path, path)
    }
    END {
        judge("hour")
        if (!going_on) judge("lately")
        printf "in all: %d of %s\n", failures, counted(requests, "request")
    }'
