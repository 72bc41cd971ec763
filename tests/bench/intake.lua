-- For wrk: sends in turn the whole HTTP requests in the files that it is given.
local requests, sent = {}, 0

function init(paths)
    for _, path in ipairs(paths) do
        local file = assert(io.open(path, "rb"))
        table.insert(requests, file:read("*a"))
        file:close()
    end
end

function request()
    sent = sent + 1
    return requests[sent % #requests + 1]
end

function done(summary)
    local errors = summary.errors
    print(summary.requests, errors.connect + errors.read + errors.write + errors.status)
end
