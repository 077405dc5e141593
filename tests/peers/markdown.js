// Draws cards of random marks for the channels "full" and "lesser", and prints each one in which a
// CommonMark parser, with HTML and linkifying on, finds more than our own two bold headings.
// usage: node markdown.js COURIER
const assert = require("assert");
const { execFileSync } = require("child_process");
const parser = require("markdown-it")({ linkify: true, html: true });

const marks = [
    "*", "**", "_", "__", "`", "```", "~~", "[", "](", ")", "]", "!", "<", ">", "<b>", "http://", "//",
    "evil.com", "www.", ".", "com", "x", "é", " ", " ", "\t", "\n", "\n\n", "#", "- ", "+", "1. ", "1)",
    "|", "---", "===", "\\", "&amp;", "&#64;", "&period;", "@all", "a@b.org", ":", '"',
];
let seed = 1;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const noise = () => Array.from({ length: 1 + below(12) }, () => marks[below(marks.length)]).join("");
const input = Array.from({ length: 3000 }, (_, place) =>
    JSON.stringify({
        kind: "verdict",
        title: noise(),
        text: noise(),
        sections: [{ heading: `a${noise()}`, text: `a${noise()}`, verbatim: place % 2 == 0 }],
    })).join("\n");

const channels = {
    full: { ours: ["p", "br", "code", "pre"], text: (body) => `${body.text}\n\n${body.attachments[0].text}` },
    lesser: { ours: ["p", "br", "blockquote"], text: (body) => body.markdown?.text },
};
for (const [name, { ours, text }] of Object.entries(channels)) {
    const results = execFileSync(process.argv[2], ["-n", name], { input, maxBuffer: 1e8 });
    const texts = results.toString().trim().split("\n")
        .map((line) => text(JSON.parse(JSON.parse(line).body))).filter(Boolean);
    assert(texts.length > 1000);
    for (const markdown of texts) {
        const tags = [...parser.render(markdown).matchAll(/<(\w+)/g)].map((match) => match[1]);
        if (tags.filter((tag) => !ours.includes(tag)).join() != "strong,strong")
            console.log(name, JSON.stringify(markdown));
    }
}
