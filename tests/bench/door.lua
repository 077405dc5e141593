-- For wrk: posts different alerts in rotation, each in a body of 900 bytes.
-- After "--" come whose envelope to use (door or alertmanager) and how many alerts there are.

local BODY_SIZE = 900
local ALERT = '{"status":"firing","labels":{"alertname":"HighLatency","severity":"warning",'
    .. '"instance":"web-NUMBER#:9100","job":"node"},"annotations":{"summary":"Requests are slow",'
    .. '"description":"PADDING"},"startsAt":"2026-01-01T00:00:00Z",'
    .. '"generatorURL":"http://prometheus.example.com/graph"}'
local ENVELOPES = {
    alertmanager = '[%s]',
    door = '{"version":"4","status":"firing","receiver":"door","groupKey":"{}","alerts":[%s]}',
}
local before, after, alert_count
local turn = 0

function init(arguments)
    local headers = { ["Content-Type"] = "application/json", Authorization = "Bearer sesame" }
    local body = ENVELOPES[arguments[1]]:format(ALERT)
    body = body:gsub("PADDING", ("x"):rep(BODY_SIZE - #body + #"PADDING"))
    before, after = wrk.format("POST", nil, headers, body):match("^(.*)NUMBER#(.*)$")
    alert_count = tonumber(arguments[2])
end

function request()
    turn = turn % alert_count + 1
    return ("%s%07d%s"):format(before, turn, after) -- As wide as the word that it replaces.
end

function done(summary, latency)
    local errors = summary.errors
    io.write(("result %d %.1f %d %d\n"):format(
        summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000, summary.requests,
        errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
