-- Indexed queries give what a plain scan of the points gives.
local expect = require "expect"
local harness = require "harness"
local staged = require "staged"
local test = harness.test

-- Its points are skipped, so the run measures nothing.
local MIXED = ([[
local AXES = { a = { 1, 2, 2.5, 1 / 3, 0, -1, 1e15 }, b = { "1", 3, "2.5", "true", false, "" }, c = { true, false } }
local kernels = {}
for i, name in ipairs { "k", "1", "true" } do
  kernels[i] = kernel(name) { %s, requires = { "warp_drive" } }
end
local m = measure "m" { kernels = kernels, sweep = AXES, default_table = false }
]]):format(expect.IDLE)

--- Reports on the folder `run` with a paragraph that calls `body`. An error in it fails the test.
local function check_in_script(body)
  local script = MIXED .. "text(function()\n" .. body .. '\nreturn "All was checked." end)'
  local result = harness.cyclebook("report", "run", "--script", expect.write("nb.lua", script), "-o", "r.pdf")
  expect.lacks(result.err, "nb.lua:")
  expect.contains(expect.pdf_text("r.pdf"), "All was checked.")
end

test("random queries select what a scan selects", function()
  expect.run(MIXED)
  check_in_script [[
    local POOL = { 1, 1.0, "1", 2, 2.0, 2.5, "2.5", 3, 3.0, "3", 1 / 3, 0.333333333333333, 0.3333, 0, -0.0, -1, 1e15,
      1000000000000000, 0.9999999999999999, 0 / 0, 1 / 0, true, "true", false, "false", "", "k" }
    local function stored(value)
      return math.type(value) == "float" and value % 1 > 0 and tonumber(("%.15g"):format(value)) or value
    end
    local function meets(value, condition)
      if type(condition) == "function" then return condition(value) end
      for _, wanted in ipairs(type(condition) == "table" and condition or { condition }) do
        if stored(wanted) == value then return true end
      end
    end
    local function random_condition(key)
      local form, list = math.random(6), {}
      for i = 1, math.random(0, 14) do list[i] = POOL[math.random(#POOL)] end
      if form == 1 then return list end
      if form == 2 then return function(value) return not meets(value, list) end end
      local own = AXES[key] or { "k", "1", "true" }
      if form > 3 or key == "kernel" then return own[math.random(#own)] end
      return POOL[math.random(#POOL)]
    end
    local points, found = m:all {}, { none = 0, one = 0, many = 0 }
    assert(#points == 252)
    math.randomseed(1)
    for trial = 1, 600 do
      local conditions, wanted = {}, points
      for _, key in ipairs { "kernel", "a", "b", "c" } do
        if math.random(4) > 1 then
          local kept = {}
          conditions[key] = random_condition(key)
          for _, point in ipairs(wanted) do
            kept[#kept + 1] = meets(point[key], conditions[key]) and point or nil
          end
          wanted = kept
        end
      end
      for _ = 1, 2 do -- the second answer comes from what the first has kept
        local given = m:all(conditions)
        assert(#given == #wanted, ("trial %d gives %d points for %d"):format(trial, #given, #wanted))
        for i = 1, #wanted do assert(given[i] == wanted[i], "trial " .. trial .. " gives another point") end
        local is_one, result = pcall(m.at, m, conditions)
        assert(is_one == (#wanted == 1))
        assert(result == wanted[1] or result:find("matches " .. #wanted .. " points, not one", 1, true))
      end
      local size = #wanted == 0 and "none" or #wanted == 1 and "one" or "many"
      found[size] = found[size] + 1
    end
    assert(found.none > 20 and found.one > 20 and found.many > 20, "the trials are too much alike")]]
end)

test("a query's mistakes are named in the order of its keys", function()
  expect.run(MIXED)
  check_in_script [[
    for _, case in ipairs {
      { { d = 1 }, 'measurement "m": unknown key `d`' },
      { { a = 99, zz = 1 }, "unknown key `zz`" },
      { { a = {}, kernal = "k" }, "did you mean `kernel`?" },
      { { "k" }, "unknown key `1`; is a `name =` or a pair of braces missing?" },
      { m:all { c = true }, "unknown key `1`" },
      { { kernel = 1 }, '"m" has no kernel 1' },
      { { a = 99, kernel = true }, '"m" has no kernel true' },
      { { d = 1, kernel = "absent" }, "unknown key `d`" },
      { { kernel = "absent", zz = 1 }, 'has no kernel "absent"' },
      { { kernel = { "absent" } }, "m:at { kernel = a table } matches 0 points, not one" },
      { { a = "1", c = true }, 'm:at { a = "1", c = true } matches 0 points, not one' },
      { { a = 99, b = function() error("it was called") end }, "matches 0 points" },
    } do
      local found, problem = pcall(m.at, m, case[1])
      assert(not found and problem:find(case[2], 1, true), case[2])
    end]]
end)

test("the list that `all` gives is an ordinary list of the script's own", function()
  expect.run(MIXED)
  check_in_script [[
    local function list() return m:all { kernel = "k", c = true } end
    local first, count = m:at { kernel = "k", a = 1, b = "1", c = true }, 0
    assert(rawlen(list()) == 42 and rawget(list(), 1) == first and getmetatable(list()) == nil)
    assert(select(2, next(list())) == first and select("#", table.unpack(list())) == 42)
    assert(setmetatable(list(), {})[1] == first and #rawset(list(), 43, first) == 43)
    for _ in pairs(list()) do count = count + 1 end
    local changed, longer = list(), list()
    changed[1] = false
    table.insert(longer, first)
    assert(count == 42 and #changed == 42 and #longer == 43 and list()[1] == first and list()[43] == nil)
    for _, point in ipairs(list()) do point.cycles = 5 end
    for _, point in ipairs(list()) do rawset(point, "ns", 7) end
    assert(mean(list()) == 5 and median(list(), "ns") == 7)]]
end)

local SWEEP = ([[
local m = measure "m" { kernels = { kernel "a" { %s }, kernel "b" { %s } }, sweep = { n = range(1, 36) } }
local function scanned(points) return table.move(points, 1, #points, 1, {}) end
local function ratio() return m:ratio { of = { kernel = "a" }, to = { kernel = "b" }, across = "n" } end
local function slowest_by_scan(points)
  local best = points[1]
  for _, point in ipairs(points) do best = point.cycles > best.cycles and point or best end
  return best
end
]]):format(expect.IDLE, expect.IDLE)

-- "a" has two noisy points, which are left out, and an unstable one. "b" has too many noisy points for that.
local function reading(point, repetition)
  local n = tonumber(point.n)
  local slow = point.kernel == "a" and n == 20 and repetition % 2 == 1
  return {
    cycles = (slow and 7 or 10) + n / 100 + (repetition > 1 and (n * repetition) % 7 / 200 or 0),
    busy = point.kernel == "a" and (n == 3 or n == 4) or point.kernel == "b" and n % 5 == 0,
  }
end

test("averages and choices have the values, intervals and notes that reading each point gives", function()
  staged.copy(staged.measure("nb", SWEEP, 6), "run", reading)
  local cases = {
    { "mean(@(m:all { kernel = 'a' }))", "left out 2 noisy of 36 points" },
    { "median(@(m:all { kernel = 'a' }), 'ns')", "is unstable" },
    { "mean(@(m:all { kernel = 'b' }))", '"b" (n=5) is noisy' },
    { "mean(@(m:all { kernel = 'a', n = { 7, 5, 6 } }))" },
    { "mean(@(m:all { kernel = 'a' })) / m:at { kernel = 'a', n = 9 }.cycles" },
    { "1 / (mean(@(m:all { kernel = 'b' })) - mean(@(m:all { kernel = 'b' }), 'cycles') + 1) + ratio()" },
    { "1 / (median(@(m:all { kernel = 'b' })) - m:at { kernel = 'a', n = 19 }.cycles)", "includes zero" },
    { "mean(@(m:all { kernel = 'b' }), 'branch_misses')", "unavailable" },
    { "m:slowest { kernel = 'a' }.n", by_scan = "slowest_by_scan(m:all { kernel = 'a' }).n" },
  }
  local script = SWEEP
  for i, case in ipairs(cases) do
    local direct, by_scan = case[1]:gsub("@", ""), case.by_scan or case[1]:gsub("@", "scanned")
    for id, value in pairs { first = direct, again = direct, scan = by_scan } do
      script = script .. ("claim '%s%d' { above = 0, value = function() return %s end }\n"):format(id, i, value)
    end
  end
  expect.exit(harness.cyclebook("report", "run", "--script", expect.write("nb.lua", script)), 0)
  local claims = expect.csv("run/claims.csv")
  expect.each(cases, function(case, i)
    local scan = expect.row(claims, { id = "scan" .. i })
    expect.contains(scan.note, case[2] or "")
    expect.that(scan.value == "" or tonumber(scan.low) < tonumber(scan.high), "it has no interval")
    for _, id in ipairs { "first", "again" } do
      for _, column in ipairs { "verdict", "value", "low", "high", "note" } do
        expect.equal(expect.row(claims, { id = id .. i })[column], scan[column], column)
      end
    end
  end)
  local tables = {}
  for i, wrap in ipairs { "", "scanned" } do
    local cell = "show.table { m, metric = function(p) return p.cycles / mean(%s(m:all { kernel = p.kernel })) end }"
    expect.write("nb.lua", SWEEP .. cell:format(wrap))
    expect.exit(harness.cyclebook("report", "run", "--script", "nb.lua", "-o", "r.md"), 0)
    tables[i] = harness.read(expect.path("r.md")):match("\n| *kernel.-\n\n")
  end
  expect.contains(tables[1], "±")
  expect.equal(tables[1], tables[2])
end)
