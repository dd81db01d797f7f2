-- Turns a kernel's table and a point into the flat, checked table that the runner builds from.
local blame = require "blame"
local check = require "check"
local FIELDS = require "kernel_fields"
local limits = require "limits"
local native = require "native"
local sandbox = require "sandbox"

local kernel = {}

-- Views of FIELDS, by the field's name.
local RULES, FORMS_OF_FIELD, AXIS_RULES = {}, {}, {}
for _, field in ipairs(FIELDS) do
  RULES[field.name] = field.rule
  FORMS_OF_FIELD[field.name] = field.forms
  AXIS_RULES[field.name] = field.axis and field.rule or nil
end

local FIELDS_WITH_FORMS = sandbox.keys(FORMS_OF_FIELD)

--- The rules for the values of those axes that set a field.
kernel.axis_rules = AXIS_RULES

local DATA_RULES = {
  size = check.integer(1, limits.data_bytes),
  align = check.integer(1, limits.alignment),
  offset = check.integer(0, limits.alignment),
  fill = check.either(check.one_of("zero", "random"), function(fill)
    local made_by_helper = type(fill) == "table" and (fill.kind == "bytes" or fill.kind == "chase")
    return made_by_helper and fill or nil, "bytes(...) or chase(...)"
  end),
  huge = check.boolean,
  cursor = check.name,
}

local FORMS = { "body", "loop", "c", "latency", "throughput" }
local ARCHITECTURES = { "x86_64", "aarch64" }

---@class Kernel
---@field name string
---@field place Place
---@field fields table

--- Checks the keys. The values may depend on the point, so `resolve` checks those.
---@param place Place
---@return Kernel
function kernel.declare(place, name, fields)
  local subject = ('kernel "%s"'):format(name)
  local own = {}
  for _, key in ipairs(sandbox.keys(check.value(place, subject, check.table, fields))) do
    check.key(place, subject, RULES, key)
    own[key] = fields[key]
  end
  for _, architecture in ipairs(ARCHITECTURES) do
    for _, key in ipairs(type(own[architecture]) == "table" and sandbox.keys(own[architecture]) or {}) do
      check.key(blame.key(place, architecture), subject, RULES, key)
    end
  end
  return { name = name, place = place, fields = own }
end

--- One kernel being resolved at one point.
---@class Resolving
---@field place Place
---@field subject string names the kernel in messages
---@field point table the kernel's name and the axes' values

---@param context Resolving
local function axis_value(context, name)
  if context.point[name] == nil then
    local hint = blame.suggest(name, sandbox.keys(context.point), "${%s}")
    blame.fail(context.place, "%s: ${%s} names no axis of this measurement%s", context.subject, name, hint)
  end
  return context.point[name]
end

--- Calls the functions and fills in the ${axes}, at any depth.
---@param context Resolving
local function evaluate(context, value, depth)
  if depth > 20 then
    blame.fail(context.place, "%s: its tables or functions contain themselves", context.subject)
  elseif type(value) == "function" then
    return evaluate(context, value(context.point), depth + 1)
  elseif type(value) == "table" then
    local result = {}
    for _, key in ipairs(sandbox.keys(value)) do
      result[key] = key == "pattern" and value[key] or evaluate(context, value[key], depth + 1)
    end
    return result
  elseif type(value) ~= "string" or not value:find("${", 1, true) or value == "${thread}" then
    return value
  end
  local whole = value:match("^%${([%w_]+)}$")
  if whole then
    return axis_value(context, whole)
  end
  return (value:gsub("%${([%w_]+)}", function(name)
    return name ~= "thread" and tostring(axis_value(context, name)) or nil
  end))
end

local function forms_in(fields)
  local found = {}
  for _, form in ipairs(FORMS) do
    found[#found + 1] = fields[form] and form or nil
  end
  return found
end

--- Applies this architecture's overrides to `fields`.
--- Returns the form, or nil if the kernel has code only for another architecture.
---@param context Resolving
local function apply_architecture(context, fields, architecture)
  local own = fields[architecture] or {}
  local has_any_code = #forms_in(fields) > 0
  for _, other in ipairs(ARCHITECTURES) do
    has_any_code = has_any_code or (type(fields[other]) == "table" and #forms_in(fields[other]) > 0)
    fields[other] = nil
  end
  if architecture ~= "x86_64" and not fields.c then
    for _, field in ipairs(FIELDS) do
      if field.x86_only then
        fields[field.name] = nil
      end
    end
  end
  check.value(context.place, context.subject .. ": `" .. architecture .. "`", check.table, own)
  if #forms_in(own) > 0 then
    for _, form in ipairs(FORMS) do
      fields[form] = nil
    end
  end
  for key, value in pairs(own) do
    fields[key] = value
  end
  local forms = forms_in(fields)
  if #forms > 1 or (#forms == 0 and not has_any_code) then
    blame.fail(context.place, "%s needs exactly one of `body`, `loop` and `c`, or else `latency` or `throughput`",
      context.subject)
  end
  return forms[1]
end

---@param context Resolving
local function resolve_buffer(context, name, fields, bits)
  local place, subject = blame.key(context.place, name), ("%s: data `%s`"):format(context.subject, name)
  check.value(place, context.subject .. ": a name in `data`", check.identifier, name)
  local buffer = check.fields(place, subject, DATA_RULES, fields)
  local fill = type(buffer.fill) == "table" and buffer.fill or { kind = buffer.fill or "zero" }
  buffer.shifts = not buffer.align and not buffer.offset
  buffer.name, buffer.align = name, buffer.align or 4096
  buffer.fill, buffer.pattern = fill.kind, fill.pattern
  if native.is_reserved(name) then
    blame.fail(place, "%s: the assembler would take this name for a register or an operator; rename it", subject)
  elseif not buffer.size then
    blame.fail(place, "%s needs a `size`", subject)
  elseif buffer.align & (buffer.align - 1) ~= 0 then
    blame.fail(place, "%s: `align` must be a power of two, not %d", subject, buffer.align)
  elseif fill.kind == "bytes" and (type(fill.pattern) ~= "string" or fill.pattern == "") then
    blame.fail(place, "%s: fill it with bytes(...)", subject)
  elseif fill.kind == "chase" then
    local fitting = check.integer(bits // 8, buffer.size)
    buffer.stride = check.value(place, subject .. ": the chase's stride", fitting, fill.stride)
  end
  return buffer
end

--- Turns `expect` into the list `expected` and the keys `expected_iterations`, `expected_length` and `expected_bytes`.
---@param context Resolving
local function resolve_expected(context, result)
  local place, expect = blame.key(context.place, "expect"), result.expect or {}
  result.expected = {}
  for _, name in ipairs(sandbox.keys(expect)) do
    local subject, value = ("%s: `expect.%s`"):format(context.subject, name), expect[name]
    if name == "iterations" then
      result.expected_iterations = check.value(place, subject, RULES.iterations, value)
    elseif name == "bytes" and type(value) == "string" then
      result.expected_bytes = value:lower():gsub("0x", ""):gsub("[%s,]", "")
      if not result.expected_bytes:find("^%x+$") or #result.expected_bytes % 2 == 1 then
        blame.fail(place, "%s must be a length, or pairs of hex digits", subject)
      end
    elseif name == "bytes" then
      result.expected_length = check.value(place, subject, check.integer(1, math.maxinteger), value)
    else
      value = check.value(place, subject, check.integer(math.mininteger, math.maxinteger), value)
      table.insert(result.expected, { name = tostring(name), value = value })
    end
  end
  result.expected_iterations = result.expected_iterations or result.iterations or result.unroll
end

--- Checks the rules that involve more than one field.
---@param context Resolving
---@param given table the fields that the script set, whereas `result` also has the defaults
local function check_combination(context, given, result)
  local function refuse(key, message, ...)
    blame.fail(blame.key(context.place, key), "%s: " .. message, context.subject, ...)
  end
  for _, key in ipairs(FIELDS_WITH_FORMS) do
    if given[key] and not (" " .. FORMS_OF_FIELD[key] .. " "):find(" " .. result.form .. " ") then
      refuse(key, "`%s` does not go with `%s`", key, result.form)
    end
  end
  for _, field in ipairs(FIELDS) do
    if field.needs_iterations and given[field.name] and not result.iterations then
      refuse(field.name, "`%s` needs a fixed number of `iterations`", field.name)
    end
  end
  resolve_expected(context, result)
  for _, iterations in ipairs { result.expected_iterations, result.iterations } do
    if iterations % result.unroll ~= 0 then
      refuse("iterations", "%d iterations are not a multiple of `unroll`, %d", iterations, result.unroll)
    elseif result.bits == 32 and iterations // result.unroll >= 1 << 32 then
      refuse("iterations", "%d iterations do not fit in a 32-bit register", iterations)
    end
  end
  local cursors = {}
  for _, buffer in ipairs(result.data) do
    local register = buffer.cursor and buffer.cursor:lower():gsub("^%%", "")
    if buffer.cursor and result.form == "c" then
      refuse("cursor", "C has no `cursor`; keep the position in a global")
    elseif cursors[register] then
      refuse("cursor", "`%s` and `%s` have the same `cursor`", cursors[register], buffer.name)
    elseif register then
      cursors[register] = buffer.name
    end
  end
end

local function why_skipped(result, host)
  if not result.form then
    return "it has no code for " .. host.arch
  elseif host.arch ~= "x86_64" and (result.bits == 32 or (result.syntax or "intel") ~= "intel") then
    return "32-bit code and its syntax are for x86 only"
  end
  for _, flag in ipairs(result.requires or {}) do
    if not host.flags[flag] then
      return "it requires the CPU flag " .. flag
    end
  end
end

--- Returns the table that runner/notebook/plan.c reads: the checked fields, with `data` and `expect` as lists,
--- and `form`, `file`, `line` and `skipped`.
---@param declared Kernel
---@param point table the axes' values
---@param host { arch: string, flags: table<string, boolean> }
function kernel.resolve(declared, point, host)
  point.kernel = declared.name
  local context = { place = declared.place, subject = ('kernel "%s"'):format(declared.name), point = point }
  local from_axes = {} -- copied first, because a field's function could change the point
  for name in pairs(AXIS_RULES) do
    from_axes[name] = point[name]
  end
  blame.current = declared.place
  local fields = evaluate(context, declared.fields, 0)
  fields.c = fields.c or (fields.link and #forms_in(fields) == 0 and "") or nil -- `kernel` is in what it links
  local form = apply_architecture(context, fields, host.arch)
  for name, value in pairs(from_axes) do
    fields[name] = value
  end
  local result = check.fields(context.place, context.subject, RULES, fields)
  for _, field in ipairs(FIELDS) do
    if result[field.name] == nil then
      result[field.name] = field.default
    end
  end
  local data = result.data or {}
  result.form, result.data = form, {}
  result.file, result.line = context.place.file, context.place.line
  for i, name in ipairs(sandbox.keys(data)) do
    if i > limits.buffers then
      blame.fail(context.place, "%s passes the limit of %d buffers", context.subject, limits.buffers)
    end
    result.data[i] = resolve_buffer(context, name, data[name], result.bits)
  end
  if form then
    check_combination(context, fields, result)
  end
  if result.latency or result.throughput then -- runner/instruction/ writes the loop, from a body of one instruction
    result.form, result.body = "body", result[form]
  end
  result.link = result.link and table.concat(result.link, "\n")
  result.place = result.place or (result.layout and result.offset and "kernel") -- else the layout places it
  result.skipped = why_skipped(result, host)
  return result
end

return kernel
