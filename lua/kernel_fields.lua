-- The fields of a kernel, one row each. docs/kernels.md says what they mean, and runner/records/kernel_fields.h
-- has a row of the same name for each field that is not `special`.
local check = require "check"
local limits = require "limits"

---@class KernelField
---@field name string
---@field rule Rule checks the value
---@field forms? string the forms that it goes with, such as "body loop"; by default all
---@field x86_only? boolean it is ignored on Arm, unless it is inside `aarch64 = { ... }`
---@field needs_iterations? boolean it is refused unless `iterations` is set
---@field axis? boolean an axis of the same name sets it
---@field default? any only for a field that kernel.lua computes with; it must equal `.unset` in the C row
---@field special? boolean it is code or a table, which kernel.lua and runner/notebook/plan.c handle by name

local OWN_CODE, ASSEMBLY = "body loop c", "body loop latency throughput"

---@type KernelField[]
return {
  { name = "body", rule = check.text, x86_only = true, special = true },
  { name = "loop", rule = check.text, x86_only = true, special = true },
  { name = "c", rule = check.text, special = true },
  { name = "setup", rule = check.text, forms = "body loop", x86_only = true, special = true },
  { name = "teardown", rule = check.text, forms = "body loop", x86_only = true, special = true },
  { name = "helpers", rule = check.text, forms = "body loop", x86_only = true, special = true },
  { name = "data", rule = check.table, forms = OWN_CODE, special = true },
  { name = "expect", rule = check.table, forms = OWN_CODE, x86_only = true, special = true },
  { name = "requires", rule = check.list_of(check.name, "a list of CPU flags"), special = true },
  { name = "x86_64", rule = check.table, special = true },
  { name = "aarch64", rule = check.table, special = true },

  { name = "syntax", rule = check.one_of("intel", "att", "nasm", "listing"), forms = ASSEMBLY, x86_only = true },
  { name = "bits", rule = check.one_of(32, 64), forms = OWN_CODE, x86_only = true, default = 64 },
  { name = "unroll", rule = check.integer(1, limits.unroll), forms = "body", default = 1 },
  { name = "offset", rule = check.integer(0, 4095), axis = true },
  { name = "count", rule = check.name, forms = "loop", x86_only = true },
  { name = "latency", rule = check.name, x86_only = true },
  { name = "throughput", rule = check.name, x86_only = true },
  { name = "from", rule = check.name, forms = "latency", x86_only = true },
  { name = "to", rule = check.name, forms = "latency", x86_only = true },
  { name = "cc", rule = check.name, forms = "c" },
  { name = "cflags", rule = check.text, forms = "c" },
  { name = "link", rule = check.list_of(check.line, "a list of files and linker flags"), forms = "c" },
  { name = "place", rule = check.name, forms = "c" },
  { name = "layout", rule = check.integer(0, 1 << 53), forms = "c" },
  { name = "stack_offset", rule = check.integer(0, limits.stack_offset) },
  { name = "threads", rule = check.integer(1, limits.threads) },
  { name = "iterations", rule = check.integer(1, 1 << 53), forms = OWN_CODE },
  { name = "per", rule = check.positive, forms = OWN_CODE },
  { name = "ssbd", rule = check.boolean, axis = true },
  { name = "cold", rule = check.one_of(false, "data", "code", "all"), forms = OWN_CODE, needs_iterations = true },
  { name = "call", rule = check.integer(1, limits.calls), forms = OWN_CODE, needs_iterations = true },
}
