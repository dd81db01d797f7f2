-- Checks the table of a `show` cell.
local blame = require "blame"
local check = require "check"
local measurement = require "measurement"
local native = require "native"
local query = require "query"
local sandbox = require "sandbox"
local selection = require "selection"

local figure = {}

local METRIC = check.either(check.name, check.callable)
local METRIC_OR_LIST = check.either(METRIC, check.list_of(check.name, "a list of names"))

-- The rule for each key that a figure can take.
local RULES = {
  check.table, -- the measurement
  x = check.name,
  y = check.name,
  metric = METRIC,
  unit = check.text,
  where = check.table,
  log = check.one_of("x", "y", "xy"),
  caption = check.either(check.text, check.callable),
  model = check.name,
  published = check.table,
  when = check.callable,
  relative_to = check.table,
  xlabel = check.text,
  ylabel = check.text,
  xrange = check.range,
  yrange = check.range,
  width = check.one_of("column", "full"),
}

local VALUES, PLOT = "x metric unit relative_to ", "width xlabel ylabel yrange "

---@class FigureKind
---@field keys string the keys of RULES that it takes, besides the measurement, `where`, `when` and `caption`
---@field rules? table<string, Rule> rules that replace those of RULES
---@field needs? table<string, true> which of `x` and `y` it cannot do without
---@field infers_x? boolean `x` defaults to the axis that varies, if only one does
---@field modelled? boolean the run must model its measurement with llvm-mca

--- The kinds of `show.KIND`. Each also has a row in runner/figures/kinds.c.
---@type table<string, FigureKind>
figure.kinds = {
  table = { keys = VALUES, rules = { metric = METRIC_OR_LIST } },
  lines = { keys = VALUES .. PLOT .. "xrange log", needs = { x = true }, infers_x = true },
  bars = { keys = VALUES .. PLOT .. "log" },
  heatmap = { keys = VALUES .. PLOT .. "xrange y log", needs = { x = true, y = true } },
  distribution = { keys = VALUES .. PLOT .. "xrange log" },
  ports = { keys = PLOT .. "model published", modelled = true },
  frontend = { keys = PLOT .. "published" },
  listing = { keys = "" },
  functions = { keys = "" },
}

---@param kind FigureKind
local function rules_of(kind)
  local rules = { RULES[1], where = RULES.where, when = RULES.when, caption = RULES.caption }
  for key in kind.keys:gmatch("%S+") do
    rules[key] = kind.rules and kind.rules[key] or RULES[key]
  end
  return rules
end

--- `cpu` as `host.uarch` spells it.
---@param place Place
function figure.known_cpu(place, subject, cpu)
  local names = native.cpu_names()
  for _, name in ipairs(names) do
    if name:gsub("%W", "") == cpu:lower():gsub("%W", "") then
      return name
    end
  end
  blame.fail(blame.key(place, "cpu"), '%s: no CPU is called "%s"%s', subject, cpu, blame.suggest(cpu, names, '"%s"'))
end

local function flatten_published(place, subject, published)
  local result = { cpu = "unknown" }
  subject = subject .. ": `published`"
  for _, key in ipairs(sandbox.keys(published)) do
    if math.type(key) ~= "integer" then
      check.key(place, subject, result, key)
      result.cpu = figure.known_cpu(place, subject, check.value(place, subject .. "'s cpu", check.name, published.cpu))
    else
      local row = check.value(place, subject .. ": each row", check.table, published[key])
      local flat = { kernel = check.value(place, subject .. ": a row's kernel", check.name, row.kernel) }
      for _, metric in ipairs(sandbox.keys(row)) do
        if metric ~= "kernel" then
          check.value(place, subject .. ": a metric", check.identifier, metric)
          local value = check.value(place, subject .. ": " .. metric, check.number, row[metric])
          table.insert(flat, { metric = metric, value = value })
        end
      end
      table.insert(result, flat)
    end
  end
  return result
end

--- The keys that still vary once `where` has been applied. A condition that nothing meets is an error.
local function varying(place, subject, domains, where)
  local found = {}
  for _, key in ipairs(sandbox.keys(where)) do
    check.key(blame.key(place, "where"), subject .. ": `where`", domains, key)
  end
  for _, key in ipairs(sandbox.keys(domains)) do
    local count, meets = 0, where[key] ~= nil and selection.predicate(where[key])
    for _, value in ipairs(domains[key]) do
      count = count + ((not meets or meets(value)) and 1 or 0)
    end
    if count == 0 then
      blame.fail(blame.key(place, "where"), "%s: no point has %s = %s", subject, key, check.describe(where[key]))
    end
    found[#found + 1] = count > 1 and key ~= "kernel" and key or nil
  end
  return found
end

--- A misspelt metric is refused now, not after the measuring.
local function metric_names(place, subject, cell)
  local given = type(cell.metric) == "table" and cell.metric or { type(cell.metric) == "string" and cell.metric or nil }
  local known = { "cycles", "ns", table.unpack(cell.measured.counters) }
  for _, name in ipairs(given) do
    if not native.is_metric(name) and not selection.predicate(known)(name) then
      local hint = blame.suggest(name, known, "`%s`")
      blame.fail(blame.key(place, "metric"), "%s: there is no metric `%s`%s", subject, name, hint)
    end
  end
  return table.move(given, 1, #given, 1, {})
end

--- Checks `relative_to`, and returns the baseline's name.
local function name_baseline(place, subject, domains, relative_to)
  local parts = {}
  for i, key in ipairs(sandbox.keys(relative_to)) do
    local value = relative_to[key]
    check.key(place, subject, domains, key)
    if not selection.predicate(domains[key])(value) then
      blame.fail(place, "%s: no point has %s = %s; give one value", subject, key, check.describe(value))
    end
    parts[i] = key == "kernel" and value or ("%s=%s"):format(key, check.plain(value))
  end
  if #parts == 0 then
    blame.fail(place, '%s must name the baseline, as in { kernel = "base" }', subject)
  end
  return table.concat(parts, ", ")
end

--- The row of the baseline's point that matches `row` in every other key.
function figure.baseline_row(cell, row)
  if not cell.baseline_rows[row] then
    local conditions = query.fields(cell.measured.results, row)
    for key, value in pairs(cell.relative_to) do
      conditions[key] = value
    end
    cell.baseline_rows[row] = query.select(cell.measured.results, conditions)[1]
  end
  return cell.baseline_rows[row]
end

--- A copy of `where` that also keeps an axis within a range.
local function narrowed(where, axis, range)
  local result, meets = {}, where[axis] ~= nil and selection.predicate(where[axis])
  for key, condition in pairs(where) do
    result[key] = condition
  end
  result[axis] = function(value)
    return value >= range[1] and value <= range[2] and (not meets or meets(value))
  end
  return result
end

--- `letter` is "x" or "y".
local function check_range(place, subject, cell, domains, letter)
  local key, axis = letter .. "range", cell[letter]
  local range, at = cell[key], blame.key(place, key)
  if not range then
    return
  elseif axis and not check.list_of(check.number, "")(domains[axis]) then
    blame.fail(at, '%s: `%s` needs an axis of numbers, and "%s" has other values', subject, key, axis)
  elseif cell.figure == "heatmap" then
    cell.where, cell[key] = narrowed(cell.where, axis, range), nil
    varying(at, subject, domains, cell.where)
  elseif range[1] <= 0 and cell.log and (cell.log:find(letter) or cell.figure == "distribution") then
    blame.fail(at, "%s: on a logarithmic scale, `%s` must start above 0", subject, key)
  end
end

--- A distribution has a single scale, which the script may call x or y. From here on it is y, as for bars.
local function use_one_scale(place, subject, cell)
  for _, part in ipairs { "label", "range" } do
    if cell["x" .. part] and cell["y" .. part] then
      blame.fail(place, "%s has only one scale; give `x%s` or `y%s`", subject, part, part)
    end
    cell["y" .. part], cell["x" .. part] = cell["y" .. part] or cell["x" .. part], nil
  end
end

---@param place Place
---@param measurements table<table, Measured> the measurement behind each handle
function figure.declare(place, kind_name, fields, measurements)
  local kind, subject = figure.kinds[kind_name], "show." .. kind_name
  local cell = check.fields(place, subject, rules_of(kind), measurements[fields] and { fields } or fields)
  cell.kind, cell.figure = "figure", kind_name
  cell.measured, cell.where = measurements[cell[1]], cell.where or {}
  if not cell.measured then
    blame.fail(place, "%s needs a measurement first: %s { m, ... }", subject, subject)
  end
  local domains = measurement.domains(cell.measured)
  local free = varying(place, subject, domains, cell.where)
  cell.x = cell.x or (kind.infers_x and #free == 1 and free[1]) or nil
  for _, key in ipairs { "x", "y" } do
    if cell[key] and not domains[cell[key]] then
      local hint = blame.suggest(cell[key], sandbox.keys(domains), '"%s"')
      blame.fail(blame.key(place, key), '%s: "%s" is not an axis%s', subject, cell[key], hint)
    elseif not cell[key] and kind.needs and kind.needs[key] then
      blame.fail(place, "%s needs `%s`, the name of an axis", subject, key)
    end
  end
  if cell.x and cell.x == cell.y then
    blame.fail(place, "%s: `x` and `y` are the same axis", subject)
  end
  if kind_name == "distribution" then
    use_one_scale(place, subject, cell)
  end
  check_range(place, subject, cell, domains, "x")
  check_range(place, subject, cell, domains, "y")
  if cell.relative_to then
    local at = blame.key(place, "relative_to")
    cell.baseline, cell.baseline_rows = name_baseline(at, subject .. ": `relative_to`", domains, cell.relative_to), {}
  end
  cell.published = cell.published and flatten_published(blame.key(place, "published"), subject, cell.published)
  cell.metrics = metric_names(place, subject, cell)
  if kind.modelled then
    table.insert(cell.measured.models, cell.model or "")
  end
  return cell
end

return figure
