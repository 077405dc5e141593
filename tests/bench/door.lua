-- For wrk: posts 1,000 different alerts in rotation, each in a body of 900 bytes.
-- The argument after "--" says whose envelope to use: door or alertmanager.

local BODY_SIZE, ALERT_COUNT = 900, 1000
local ALERT = '{"status":"firing","labels":{"alertname":"HighLatency","severity":"warning",'
    .. '"instance":"web-%04d:9100","job":"node"},"annotations":{"summary":"Requests are slow",'
    .. '"description":"PADDING"},"startsAt":"2026-01-01T00:00:00Z",'
    .. '"generatorURL":"http://prometheus.example.com/graph"}'
local ENVELOPES = {
    alertmanager = '[%s]',
    door = '{"version":"4","status":"firing","receiver":"door","groupKey":"{}","alerts":[%s]}',
}
local requests, turn = {}, 0

function init(arguments)
    local headers = { ["Content-Type"] = "application/json", Authorization = "Bearer sesame" }
    for number = 1, ALERT_COUNT do
        local body = ENVELOPES[arguments[1]]:format(ALERT:format(number))
        body = body:gsub("PADDING", ("x"):rep(BODY_SIZE - #body + #"PADDING"))
        requests[number] = wrk.format("POST", nil, headers, body)
    end
end

function request()
    turn = turn % ALERT_COUNT + 1
    return requests[turn]
end

function done(summary, latency)
    local errors = summary.errors
    io.write(("result %d %.1f %d %d\n"):format(
        summary.requests / summary.duration * 1e6, latency:percentile(99) / 1000, summary.requests,
        errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
