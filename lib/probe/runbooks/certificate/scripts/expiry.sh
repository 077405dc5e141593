#!/bin/sh
# usage: expiry.sh HOST FILE [PLACE ...]
# Prints when the certificates in FILE, the places and /etc expire. If some are FILE or are for HOST,
# only those files are judged. Stores of authorities are left out, and no key is ever printed.
# shellcheck disable=SC2016 # The single quotes hold awk.

host=$1 named=$2
shift 2
if ! command -v openssl >/dev/null; then
    echo 'openssl is not installed, so no certificate was read.' >&2
    exit 69
fi

candidates() {
    [ ! -f "$named" ] || printf '%s\n' "$named"
    find -H "$@" -maxdepth 6 \( -name '*[[:cntrl:]]*' -o -name .git -o -name node_modules -o -name ca-trust \
        -o -name ca-certificates -o -path /etc/ssl/private \) -prune -o -type f -size -64k \
        \( -name '*.pem' -o -name '*.crt' -o -name '*.cer' -o -name '*.cert' -o -name '*.der' \) \
        ! -name '*key.pem' -print
}

{
    if [ -n "$named$*" ]; then candidates ${named:+"$named"} "$@"; fi
    candidates /etc 2>/dev/null
} | awk '!seen[$0]++ && ++count <= 200
    END { if (count > 200) print "Only 200 of " count " certificate files were read." | "cat >&2" }' |
    while IFS= read -r file; do
        head -c 1 -- "$file" >/dev/null || continue
        printf 'file %s\n' "$file"
        if grep -q -e '-BEGIN CERTIFICATE-' -- "$file"; then
            openssl crl2pkcs7 -nocrl -certfile "$file" | openssl pkcs7 -print_certs -text -noout
        else
            openssl x509 -inform DER -in "$file" -text -noout
        fi 2>/dev/null | grep -E '^ +(Not After|Subject:|DNS:)'
    done | HOST=$host NAMED=$named analyse '
    function covers(name,    host) {
        host = tolower(ENVIRON["HOST"])
        if (name ~ /^\*\./) sub(/^[^.]*/, "*", host)
        return host != "" && tolower(name) == host
    }
    function is_named() { return ENVIRON["NAMED"] != "" && index(file "/", ENVIRON["NAMED"] "/") == 1 }
    # One that ran out long ago is likelier a leftover than one that is about to.
    function distance(i) { return left[i] < 0 ? -left[i] / 4 : left[i] > 30 * 86400 ? 1e10 + left[i] : left[i] }
    /^file / { file = substr($0, 6); if (is_named()) meant[file] = some_meant = 1; next }
    /^ +Not After/ {
        split(after($0, " : "), date, " ")
        left[++count] = epoch(date[4] + 0, month(date[1]), date[2] + 0, date[3]) - ENVIRON["NOW"]
        day[count] = sprintf("%d-%02d-%02d", date[4], month(date[1]), date[2])
        path[count] = file
    }
    /^ +Subject:/ {
        subject[count] = found(after($0, "CN ?= ?"), "^[^,]*")
        if (covers(subject[count]) && ENVIRON["NAMED"] == "") meant[file] = some_meant = 1
    }
    /^ +DNS:/ {
        for (i = split($0, names, /,? *DNS:/); i > 1; i--) {
            sub(/,.*/, "", names[i])
            if (covers(names[i]) && ENVIRON["NAMED"] == "") meant[file] = some_meant = 1
        }
        if (subject[count] == "") subject[count] = names[2]
    }
    END {
        for (i = 1; i <= count; i++) if (!(subject[i] in newest) || left[i] > left[newest[subject[i]]]) newest[subject[i]] = i
        for (i = 1; i <= count; i++) {
            renewed[i] = left[newest[subject[i]]] > 30 * 86400 && newest[subject[i]] != i
            if ((!some_meant || path[i] in meant) && !(renewed[i] && left[i] < -30 * 86400 && ENVIRON["NAMED"] == "")) judged[i] = 1
        }
        for (shown = 0; shown < 8; shown++) {
            best = 0
            for (i in judged) if (!best || distance(i) < distance(best)) best = i
            if (!best) break
            state = left[best] > 30 * 86400 ? "valid" : shown && (told[subject[best]] || left[best] < -30 * 86400) ? "besides" : "due"
            told[subject[best]] = 1
            printf "%s: The certificate for %s in %s %s, on %s%s\n", state, clip(subject[best], 200), path[best],
                (left[best] < 0 ? "expired " span(-left[best]) " ago" : "expires in " span(left[best])), day[best],
                (renewed[best] ? "; a newer one is in " path[newest[subject[best]]] : "")
            delete judged[best]
        }
        if (count && !some_meant && ENVIRON["HOST"] != "") print "none is for: " ENVIRON["HOST"]
        print "read: " counted(count, "certificate")
    }'
