#!/usr/bin/env bats
# TOON's reference decoder reads what hook-check prints.
# shellcheck disable=SC2016 # Some arguments only look like shell.

load ../linters

setup() { linters_setup; }

decode() {
    env -C "$ROOT/build/peers" node --input-type=module -e 'import { decode } from "@toon-format/toon";
        import { readFileSync } from "node:fs";
        console.log(JSON.stringify(decode(readFileSync(0, "utf8"), { strict: true })))'
}

@test "the reference decoder gets back the same findings, advice and output, however hostile" {
    local text all=() keys='{tool, file, line, column, code, level, message}'
    for text in plain 'a, b' '"q" \ \n \u0041' $'two\nlines\r\n' $'\t' ' edge ' null true 007 1e3 +1 -0 1. .5 0x1F Infinity \
        '- item' '# note' '[2]{a,b}:' 'key: value' '[]' '|' $'x\nfindings[1]{a}:\n  forged' $'\e[2J\a\x7f' \
        $'\xef\xbb\xbfmark' $'\xc2\xa0' $'\xe2\x80\xa8 \xc2\x85' $'\xe2\x80\xaeé🚀\xe3\x80\x80' $'bad \xff byte'; do
        all+=("$text" 2086 "$text")
    done
    reporting "${all[@]}"
    printf 'raw: "text",\n- with\0 \xff lines\n' >>"$BIN/shellcheck.out"
    hook-check --json tool shellcheck >records || true
    hook-check -f toon tool shellcheck | decode >decoded
    equal "$(jq '.findings | length' decoded)" $((${#all[@]} / 3))
    equal "$(jq -c '.findings[]' decoded)" "$(jq -c "select(.kind == \"finding\") | $keys" records)"
    equal "$(jq -c '.advice[]' decoded)" "$(jq -c 'select(.advice) | {tool, code, advice}' records | uniq)"
    equal "$(jq -c '.output[]' decoded)" "$(jq -c '.results[]? | {name, output}' records)"
    equal "$(hook-check analyze -f toon | decode | jq -c '.recurring[] | [.count, .file, .message]')" \
        "$(hook-check analyze --json | jq -c '[.count, .file, .message]')"
}
