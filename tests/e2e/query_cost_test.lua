-- Asking a question at every point takes work in proportion to the points. The modules of lua/ run here without the
-- runner, so that the work can be counted: it is Lua's instructions, and the rows that are handed to the runner.
local expect = require "expect"
local harness = require "harness"
local test = harness.test

local INSTRUCTIONS_PER_HOOK = 100
local work

local function over_rows(_, rows)
  work = work + #rows
  return function()
    return rows[1]
  end
end

local NATIVE = {
  chooser = over_rows,
  average = over_rows,
  metrics = function() return function() return 1 end end,
  is_noisy = function(_, row) return row == 3 end,
  note = function() end,
  sample_mean = function() return 0 end,
}

local function new_require()
  local loaded, globals = { native = NATIVE }, setmetatable({}, { __index = _G })
  function globals.require(name)
    loaded[name] = loaded[name] or assert(loadfile(("%s/lua/%s.lua"):format(harness.root, name), "t", globals))()
    return loaded[name]
  end
  return globals.require
end

--- The work of calling `ask(m, point, helpers)` at each point of two kernels, with two values of x and `size` of n.
local function work_of(ask, size)
  local require_module, columns, m = new_require(), { kernel = {}, n = {}, x = {} }, {}
  local query, helpers = require_module "query", require_module "helpers"
  for i = 0, 4 * size - 1 do
    columns.kernel[i + 1], columns.n[i + 1], columns.x[i + 1] = i < 2 * size and "a" or "b", i // 2 % size, i % 2
  end
  local results = query.bind({ name = "m", axes = { { name = "x", values = { 0, 1 } } } }, nil, columns)
  for word, method in pairs(query.methods) do
    m[word] = function(_, conditions) return method(results, conditions) end
  end
  work = 0
  debug.sethook(function() work = work + INSTRUCTIONS_PER_HOOK end, "", INSTRUCTIONS_PER_HOOK)
  local finished, problem = pcall(function()
    for row = 1, 4 * size do
      assert(ask(m, query.point(results, row), helpers))
    end
  end)
  debug.sethook()
  assert(finished, problem)
  return work
end

test("ten times the points take ten times the work, with a query at each", function()
  expect.each({
    { "at", function(m, p) return m:at { kernel = "a", n = p.n, x = p.x } end },
    { "a list", function(m, p) return m:all { n = { p.n - 1, p.n, p.n + 1 } }[1] end },
    { "a list of kernels", function(m, _, words) return words.mean(m:all { kernel = { "b", "a" }, x = 1 }) end },
    { "a predicate", function(m) return m:fastest { x = function(x) return x > 0 end }.cycles end },
    { "a count", function(m, p) return #m:all { kernel = p.kernel } end },
    { "a mean", function(m, p, words) return words.mean(m:all { kernel = p.kernel }) end },
    { "a median", function(m, _, words) return words.median(m:all {}, "ns") end },
    { "fastest", function(m) return m:fastest {}.cycles end },
    { "an axis of slowest", function(m, p) return m:slowest { x = p.x }.n end },
    { "ratio", function(m, p)
      return m:ratio { of = { kernel = "a", n = p.n }, to = { kernel = "b", n = p.n }, across = "x" }
    end },
  }, function(case)
    local growth = work_of(case[2], 250) / work_of(case[2], 25)
    expect.that(growth > 5 and growth < 11, "the work grows %.1f times", growth)
  end)
end)
