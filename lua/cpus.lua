-- The CPUs that cyclebook knows. The first row that fits is used. Model numbers follow Linux's
-- tools/perf/pmu-events map files, and its arm64 cputype.h.
--
-- vendor, family, first_model, last_model, first_stepping, last_stepping, core_type
--              Which CPUs the row fits. On Arm, the vendor is the implementer and the model is the part number.
-- uarch        The name that reports and scripts use for the core.
-- width        A hint, from the vendors' optimisation guides: the core issues at least this many NOPs in a cycle. The
--              runner measures that itself, and warns if it finds far fewer.
-- primed       A hint: this core is known to need the primer, the code that brings its front end to full speed before
--              a sample. See docs/method.md.
-- events       The name of the core's table in events.lua.
-- miscounted   An event that these steppings count wrongly; `miscount` says how.
-- model, units llvm-mca's name for the core, and the prefix of the units in that core's own model. The prefix is
--              needed because llvm-mca accepts the names of many CPUs and silently uses an older core's model.
-- unmodelled   LLVM 22 has no model of this core, so there is no point in installing it for one.
-- fuses        The instructions that make one µop with a conditional branch after them. llvm-mca counts two.
local cpus = {}

--- Adds a copy of `row` for each of `models`, which are model numbers or { first, last } ranges.
local function add(vendor, family, models, row)
  for _, model in ipairs(models) do
    local entry = { vendor = vendor, family = family }
    entry.first_model, entry.last_model = table.unpack(type(model) == "table" and model or { model, model })
    for key, value in pairs(row) do
      entry[key] = value
    end
    cpus[#cpus + 1] = entry
  end
end

local ATOM = 0x20 -- the core type that CPUID gives for a hybrid CPU's efficiency cores

local function intel(uarch, models, width, events, model, units, more)
  local row = more or {}
  row.uarch, row.width, row.events, row.model, row.units = uarch, width, events, model, units
  row.fuses = model and "cmp test add sub and inc dec"
  add("GenuineIntel", 6, models, row)
end

intel("sandybridge", { 0x2a }, 4, "snb", "sandybridge", "SB")
intel("sandybridge-ep", { 0x2d }, 4, "snb_ep", "sandybridge", "SB")
intel("ivybridge", { 0x3a }, 4, "ivb", "ivybridge", "SB")
intel("ivybridge-ep", { 0x3e }, 4, "ivb_ep", "ivybridge", "SB")
intel("haswell", { 0x3c, 0x45, 0x46 }, 4, "hsw", "haswell", "HW")
intel("haswell-ep", { 0x3f }, 4, "hsw_ep", "haswell", "HW")
intel("broadwell", { 0x3d, 0x47 }, 4, "bdw", "broadwell", "BW")
intel("broadwell-ep", { 0x4f, 0x56 }, 4, "bdw_ep", "broadwell", "BW")
intel("skylake", { 0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6 }, 4, "skl", "skylake", "SKL")
intel("skylake-sp", { 0x55 }, 4, "skx", "skylake-avx512", "SKX", { last_stepping = 4 })
intel("cascadelake", { 0x55 }, 4, "clx", "cascadelake", "SKX", { first_stepping = 5 })
intel("icelake", { 0x7d, 0x7e, 0xa7 }, 5, "icl", "icelake-client", "ICX")
intel("tigerlake", { 0x8c, 0x8d }, 5, "icl", "tigerlake", "ICX")
intel("icelake-sp", { 0x6a, 0x6c }, 5, "icx", "icelake-server", "ICX")
intel("gracemont", { 0x97, 0x9a, 0xb7, 0xba, 0xbf }, 5, "adl_grt", nil, nil, { core_type = ATOM })
intel("gracemont", { 0xbe }, 5, "adl_grt")
intel("golden-cove-client", { 0x97, 0x9a, 0xb7, 0xba, 0xbf }, 6, "adl_glc", "alderlake", "ADLP")
intel("sapphire-rapids", { 0x8f }, 6, "spr", "sapphirerapids", "SPR")
intel("emerald-rapids", { 0xcf }, 6, "emr", "sapphirerapids", "SPR")
intel("granite-rapids", { 0xad, 0xae }, 6, "gnr", "graniterapids", "SPR")
intel("crestmont", { 0xaa, 0xac, 0xb5 }, 6, nil, nil, nil, { core_type = ATOM })
intel("crestmont", { 0xaf, 0xb6 }, 6)
intel("redwood-cove-client", { 0xaa, 0xac, 0xb5 }, 6, "mtl_rwc", "meteorlake", "ADLP")
intel("skymont", { 0xbd, 0xc5, 0xc6 }, 6, nil, nil, nil, { core_type = ATOM })
intel("lunar-lake", { 0xbd }, 8, "lnl_lnc", "lunarlake", "LNLP")
intel("arrow-lake", { 0xc5, 0xc6 }, 8, "arl_lnc", "lunarlake", "LNLP")
intel("darkmont", { 0xcc }, 6, nil, nil, nil, { core_type = ATOM })
intel("darkmont", { 0xdd }, 6)
intel("panther-lake", { 0xcc }, 8)

local function amd(family, models, row)
  row.fuses = family < 0x19 and "cmp test" or "cmp test add sub and or xor inc dec"
  add("AuthenticAMD", family, models, row)
end

amd(0x17, { { 0x00, 0x2f } }, { uarch = "zen", width = 5, model = "znver1", units = "ZnA" })
amd(0x17, { { 0x30, 0xff } }, { uarch = "zen2", width = 5, events = "zen2", model = "znver2", units = "Zn2" })
amd(0x19, { { 0x00, 0x0f }, { 0x20, 0x2f }, { 0x40, 0x5f } },
  { uarch = "zen3", width = 6, primed = true, events = "zen3", model = "znver3", units = "Zn3" })
-- Zen 4 fuses NOPs, so it can run more of them in a cycle than its width.
amd(0x19, { { 0x10, 0x1f }, { 0x60, 0x7f }, { 0xa0, 0xaf } },
  { uarch = "zen4", width = 6, events = "zen4", model = "znver4", units = "Zn4" })
amd(0x1a, { { 0x00, 0x2f }, { 0x40, 0x4f }, { 0x60, 0x7f } },
  { uarch = "zen5", width = 8, events = "zen5", model = "znver5", units = "Zn5", unmodelled = true })

-- Neoverse cores have no sibling thread. They fuse or drop NOPs, so the width here is only a safe minimum.
local function neoverse(implementer, part, name, events, more)
  local row, uarch = more or {}, "neoverse-" .. name
  row.uarch, row.width, row.events, row.model, row.units = uarch, 3, events, uarch, name:upper()
  add(implementer, 0, { part }, row)
end

local function early_n2()
  return {
    miscounted = "stall_slot_frontend",
    miscount = "before r0p3, Neoverse N2 counts one too many of it in every cycle; count r3e, and subtract the cycles",
  }
end

neoverse("0x41", 0xd0c, "n1", "arm_n1")
neoverse("0x41", 0xd49, "n2", "arm_n2", { first_stepping = 3 })
neoverse("0x41", 0xd49, "n2", "arm_n2", early_n2())
neoverse("0x6d", 0xd49, "n2", "arm_n2", early_n2()) -- Azure Cobalt 100, which is an r0p0
neoverse("0x41", 0xd8e, "n3")
neoverse("0x41", 0xd40, "v1", "arm_v1")
neoverse("0x41", 0xd4f, "v2", "arm_v2")
neoverse("0x41", 0xd84, "v3")

return cpus
