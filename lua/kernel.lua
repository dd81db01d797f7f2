-- Turns a kernel's table and a point into the flat, checked table that the runner builds from.
local blame = require "blame"
local check = require "check"
local limits = require "limits"
local native = require "native"
local sandbox = require "sandbox"

local kernel = {}

local RULES = {
  body = check.text,
  loop = check.text,
  c = check.text,
  setup = check.text,
  teardown = check.text,
  helpers = check.text,
  count = check.name,
  cc = check.name,
  cflags = check.text,
  unroll = check.integer(1, limits.unroll),
  data = check.table,
  offset = check.integer(0, 4095),
  ssbd = check.boolean,
  stack_offset = check.integer(0, limits.stack_offset),
  threads = check.integer(1, limits.threads),
  cold = check.one_of(false, "data", "code", "all"),
  call = check.integer(1, limits.calls),
  syntax = check.one_of("intel", "att", "nasm", "listing"),
  bits = check.one_of(32, 64),
  requires = check.list_of(check.name, "a list of CPU flags"),
  per = check.positive,
  iterations = check.integer(1, 1 << 53),
  expect = check.table,
  x86_64 = check.table,
  aarch64 = check.table,
}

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

local FORMS = { "body", "loop", "c" }
local ARCHITECTURES = { "x86_64", "aarch64" }
local X86_ASSEMBLY = { "body", "loop", "setup", "teardown", "helpers", "count", "syntax", "bits", "expect" }
local ONLY_WITH = {
  unroll = "body",
  count = "loop",
  cc = "c",
  cflags = "c",
  setup = "body loop",
  teardown = "body loop",
  helpers = "body loop",
  syntax = "body loop",
}

---@class Kernel
---@field name string
---@field place Place
---@field fields table

--- Checks what can be checked before there is a point: the keys.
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

---@class Resolving
---@field place Place
---@field subject string
---@field point table the kernel's name and the axes' values

---@param job Resolving
local function axis_value(job, name)
  if job.point[name] == nil then
    local nearest = native.nearest(name, sandbox.keys(job.point))
    local message = "%s: ${%s} names no axis of this measurement; did you mean ${%s}?"
    blame.fail(job.place, message, job.subject, name, nearest)
  end
  return job.point[name]
end

--- Calls the functions and fills in the ${axes}, at any depth.
---@param job Resolving
local function evaluate(job, value, depth)
  if depth > 20 then
    blame.fail(job.place, "%s: its tables or functions contain themselves", job.subject)
  elseif type(value) == "function" then
    return evaluate(job, value(job.point), depth + 1)
  elseif type(value) == "table" then
    local result = {}
    for _, key in ipairs(sandbox.keys(value)) do
      result[key] = key == "pattern" and value[key] or evaluate(job, value[key], depth + 1)
    end
    return result
  elseif type(value) ~= "string" or not value:find("${", 1, true) or value == "${thread}" then
    return value
  end
  local whole = value:match("^%${([%w_]+)}$")
  if whole then
    return axis_value(job, whole)
  end
  return (value:gsub("%${([%w_]+)}", function(name)
    return name ~= "thread" and tostring(axis_value(job, name)) or nil
  end))
end

local function forms_in(fields)
  local found = {}
  for _, form in ipairs(FORMS) do
    found[#found + 1] = fields[form] and form or nil
  end
  return found
end

--- Applies this architecture's overrides. Returns nil if the kernel has code only for another.
---@param job Resolving
local function for_architecture(job, fields, architecture)
  local own = fields[architecture] or {}
  local elsewhere = #forms_in(fields) > 0
  for _, other in ipairs(ARCHITECTURES) do
    elsewhere = elsewhere or (type(fields[other]) == "table" and #forms_in(fields[other]) > 0)
    fields[other] = nil
  end
  for _, key in ipairs(architecture ~= "x86_64" and not fields.c and X86_ASSEMBLY or {}) do
    fields[key] = nil
  end
  check.value(job.place, job.subject .. ": `" .. architecture .. "`", check.table, own)
  for _, form in ipairs(#forms_in(own) > 0 and FORMS or {}) do
    fields[form] = nil
  end
  for key, value in pairs(own) do
    fields[key] = value
  end
  local forms = forms_in(fields)
  if #forms > 1 or (#forms == 0 and not elsewhere) then
    blame.fail(job.place, "%s needs exactly one of `body`, `loop` and `c`", job.subject)
  end
  return forms[1]
end

---@param job Resolving
local function resolve_buffer(job, name, fields, bits)
  local place, subject = blame.key(job.place, name), ("%s: data `%s`"):format(job.subject, name)
  check.value(place, job.subject .. ": a name in `data`", check.identifier, name)
  local buffer = check.fields(place, subject, DATA_RULES, fields)
  local fill = type(buffer.fill) == "table" and buffer.fill or { kind = buffer.fill or "zero" }
  buffer.name, buffer.align, buffer.fill, buffer.pattern = name, buffer.align or 4096, fill.kind, fill.pattern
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

---@param job Resolving
local function resolve_expected(job, result)
  local place, expect = blame.key(job.place, "expect"), result.expect or {}
  result.expected = {}
  for _, name in ipairs(sandbox.keys(expect)) do
    local subject, value = ("%s: `expect.%s`"):format(job.subject, name), expect[name]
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

---@param job Resolving
local function check_together(job, result)
  local function refuse(key, message, ...)
    blame.fail(blame.key(job.place, key), "%s: " .. message, job.subject, ...)
  end
  for _, key in ipairs(sandbox.keys(ONLY_WITH)) do
    if result[key] and not (" " .. ONLY_WITH[key] .. " "):find(" " .. result.form .. " ") then
      refuse(key, "`%s` does not go with `%s`", key, result.form)
    end
  end
  for _, key in ipairs { "cold", "call" } do
    if result[key] and not result.iterations then
      refuse(key, "`%s` needs a fixed number of `iterations`", key)
    end
  end
  result.unroll = result.unroll or 1
  resolve_expected(job, result)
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

---@param declared Kernel
---@param point table the axes' values
---@param host { arch: string, flags: table<string, boolean> }
function kernel.resolve(declared, point, host)
  point.kernel = declared.name
  local job = { place = declared.place, subject = ('kernel "%s"'):format(declared.name), point = point }
  local offset, ssbd = point.offset, point.ssbd
  blame.current = declared.place
  local fields = evaluate(job, declared.fields, 0)
  local form = for_architecture(job, fields, host.arch)
  if offset ~= nil then
    fields.offset = offset
  end
  if ssbd ~= nil then
    fields.ssbd = ssbd
  end
  local result = check.fields(job.place, job.subject, RULES, fields)
  local data = result.data or {}
  result.form, result.bits, result.data = form, result.bits or 64, {}
  result.file, result.line = job.place.file, job.place.line
  for i, name in ipairs(sandbox.keys(data)) do
    if i > limits.buffers then
      blame.fail(job.place, "%s passes the limit of %d buffers", job.subject, limits.buffers)
    end
    result.data[i] = resolve_buffer(job, name, data[name], result.bits)
  end
  if form then
    check_together(job, result)
  end
  result.skipped = why_skipped(result, host)
  return result
end

kernel.axis_rules = { offset = RULES.offset, ssbd = RULES.ssbd }

return kernel
