-- The functions that a script gets for computing values: ranges, fills, NOPs and averages. None adds to the report.
local blame = require "blame"
local check = require "check"
local deferred = require "deferred"
local limits = require "limits"

local helpers = {}

--- Checks an argument by a rule. An error names the script's line that made the call.
local function argument(subject, rule, value)
  return rule(value) or check.value(blame.caller(), subject, rule, value)
end

function helpers.range(first, last, step)
  first, last = argument("range's start", check.number, first), argument("range's end", check.number, last)
  step = argument("range's step", check.number, step or 1)
  local steps = (last + 0.0 - first) / step
  if step == 0 then
    blame.fail(blame.caller(), "range's step cannot be 0")
  elseif steps >= limits.points then
    blame.fail(blame.caller(), "range(%s, %s, %s) passes the limit of %d values", first, last, step, limits.points)
  end
  local list = {}
  -- A fractional step gathers rounding error. The margin keeps the last value, and 14 digits make 0.1 * 3 equal 0.3.
  for i = 0, math.floor(steps + 1e-9) do
    local value = first + i * step
    list[i + 1] = math.type(value) == "float" and check.plain(tonumber(("%.14g"):format(value))) or value
  end
  return list
end

function helpers.powers(first, last)
  local list, value = {}, argument("powers' start", check.positive, first)
  while value <= argument("powers' end", check.positive, last) and value < 2 ^ 62 do
    list[#list + 1], value = value, check.plain(value * 2)
  end
  return list
end

function helpers.bytes(pattern)
  if type(pattern) ~= "string" or pattern == "" then
    blame.fail(blame.caller(), "bytes takes a string that is not empty, not %s", check.describe(pattern))
  end
  return { kind = "bytes", pattern = pattern }
end

function helpers.chase(stride)
  return { kind = "chase", stride = stride or 64 } -- kernel.lua checks the stride, which may be "${axis}"
end

-- Intel's recommended NOP of each length. A longer NOP is the last of these with more 0x66 prefixes.
local NOPS = {
  "90",
  "66 90",
  "0f 1f 00",
  "0f 1f 40 00",
  "0f 1f 44 00 00",
  "66 0f 1f 44 00 00",
  "0f 1f 80 00 00 00 00",
  "0f 1f 84 00 00 00 00 00",
  "66 0f 1f 84 00 00 00 00 00",
  "66 2e 0f 1f 84 00 00 00 00 00",
}

function helpers.nop(length)
  length = argument("a NOP's length", check.integer(1, 15), length or 1)
  local hex = ("66 "):rep(length - #NOPS) .. NOPS[math.min(length, #NOPS)]
  return "\n.byte 0x" .. hex:gsub(" ", ", 0x") .. "\n"
end

function helpers.nops(count, length)
  count = argument("the number of NOPs", check.integer(0, limits.unroll), count)
  return (length and helpers.nop(length) or "\nnop\n"):rep(count)
end

function helpers.pad(length)
  length = argument("the padding's length", check.integer(0, limits.unroll), length)
  return helpers.nop(8):rep(length // 8) .. (length % 8 > 0 and helpers.nop(length % 8) or "")
end

--- The numbers for `mean` or `median` to average. `points` may also be plain numbers.
local function values_of(word, points, metric)
  if type(points) ~= "table" or #points == 0 then
    blame.fail(blame.caller(), "%s needs a list of at least one point", word)
  end
  local values, is_function = {}, type(metric) == "function"
  for i, point in ipairs(points) do
    if is_function then
      values[i] = metric(point)
    else
      values[i] = type(point) == "number" and point or point[metric or "cycles"]
    end
  end
  return values
end

--- The runner's average of a metric over a list from `all` that the script has not looked into, or else nil.
local function runner_average(word, points, metric)
  local source = deferred.sources[points]
  return source and source.count > 0 and type(metric or "") == "string" and source.average(word, metric or "cycles")
    or nil
end

function helpers.mean(points, metric)
  local average = runner_average("mean", points, metric)
  if average then
    return average
  end
  local sum = 0
  for _, value in ipairs(values_of("mean", points, metric)) do
    sum = sum + value
  end
  return sum / #points
end

function helpers.median(points, metric)
  local average = runner_average("median", points, metric)
  if average then
    return average
  end
  local values = values_of("median", points, metric)
  table.sort(values)
  return (values[(#values + 1) // 2] + values[#values // 2 + 1]) / 2
end

return helpers
