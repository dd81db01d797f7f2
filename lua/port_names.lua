-- The vendors' names for the ports of each kind of instruction, by the `uarch` of cpus.lua. They are only labels: the
-- probe finds the sets of ports by experiment, and a set gets its names from here if the measurement agrees.
--
-- A kind stands for its first form in runner/arch/*/blockers.c. The ports follow LLVM's scheduling models, and GCC's
-- for Zen 5, where those agree with the throughputs that InstLatx64 measured. A kind is left out if they do not settle
-- its ports, or if its limit is not a set of ports, as with the stores of a Zen.
--
-- `wide` has the kinds that differ while 512-bit µops are in flight. A `|` separates the choices where the models of
-- one core differ in their number of ports.

--- A copy of `base` with `changes`, in which false takes a kind out.
local function like(base, changes)
  local core = {}
  for _, source in ipairs { base, changes } do
    for kind, ports in pairs(source) do
      core[kind] = ports or nil
    end
  end
  return core
end

local haswell = {
  alu = "0 1 5 6", mul = "1", shift = "0 6", branch = "0 6", bits = "1 5", load = "2 3", store = "4",
  fadd = "1", fmul = "0 1", shuffle = "5", valu = "1 5", vshift = "0", vmul = "0", align = "5", extract = "0",
}

-- Port 1 takes no vector µops beside 512-bit ones, and only some models have a 512-bit multiplier on port 5.
local skylake = like(haswell, {
  fadd = "0 1", valu = "0 1 5", vshift = "0 1", vmul = "0 1",
  wide = { fadd = "0 5|0", fmul = "0 5|0", vmul = "0 5|0", valu = "0 5", vshift = "0", shuffle = "5" },
})
local sunny_cove = like(skylake, { store = "4 9", shuffle = "1 5" })

-- Ports 10 and 11 are numbered as in Intel's events, such as UOPS_DISPATCHED.PORT_2_3_10.
local golden_cove = like(sunny_cove, { alu = "0 1 5 6 11", bits = "1 5 11", load = "2 3 10", fadd = "1 5" })

local lion_cove = {
  alu = "0 1 2 3 4 5", mul = "1 3 5", shift = "1 3 5", branch = "0 2 4", bits = "1 3 5",
  load = "20 21 22", store = "10 11",
  fadd = "V2 V3", fmul = "V0 V1", shuffle = "V2 V3", valu = "V0 V1 V2 V3", vshift = "V0 V1", vmul = "V0 V1",
}

local zen2 = {
  alu = "ALU0 ALU1 ALU2 ALU3", mul = "ALU1", branch = "ALU0 ALU3",
  fadd = "FP2 FP3", fmul = "FP0 FP1", shuffle = "FP1 FP2", valu = "FP0 FP1 FP3", vshift = "FP2", vmul = "FP0",
  align = "FP1 FP2", extract = "FP2",
}
local zen3 = like(zen2, {
  shift = "ALU1 ALU2", branch = "ALU0 BRU", load = "AGU0 AGU1 AGU2",
  valu = "FP0 FP1 FP2 FP3", vshift = "FP1 FP2", vmul = "FP0 FP3", extract = "ST/F2I",
})
local zen4 = like(zen3, { shuffle = false, extract = false })
local zen5 = like(zen4, {
  alu = "ALU0 ALU1 ALU2 ALU3 ALU4 ALU5", load = "AGU0 AGU1 AGU2 AGU3", mul = false, shift = false, branch = false,
})

local n1 = {
  alu = "S0 S1 M", mul = "M", shift = "M", bits = "M", branch = "B", load = "L0 L1", store = "L0 L1",
  fadd = "V0 V1", fmul = "V0 V1", shuffle = "V0 V1", valu = "V0 V1", align = "V0 V1",
  vshift = "V1", vmul = "V0", extract = "V1",
}
local n2 = like(n1, {
  alu = "S0 S1 M0 M1", mul = "M0 M1", shift = "M0 M1", bits = "M0", branch = "B0 B1", load = "L0 L1 L2",
  extract = false,
})
local ALL_V = "V0 V1 V2 V3"
local v1 = like(n2, {
  fadd = ALL_V, fmul = ALL_V, shuffle = ALL_V, valu = ALL_V, align = ALL_V, vshift = "V1 V3", vmul = "V0 V2",
})

return {
  ["haswell"] = haswell,
  ["haswell-ep"] = haswell,
  ["broadwell"] = haswell,
  ["broadwell-ep"] = haswell,
  ["skylake"] = skylake,
  ["skylake-sp"] = skylake,
  ["cascadelake"] = skylake,
  ["icelake"] = sunny_cove,
  ["tigerlake"] = sunny_cove,
  ["icelake-sp"] = sunny_cove,
  ["golden-cove-client"] = golden_cove,
  ["sapphire-rapids"] = golden_cove,
  ["emerald-rapids"] = golden_cove,
  ["granite-rapids"] = golden_cove,
  ["redwood-cove-client"] = golden_cove,
  ["lunar-lake"] = lion_cove,
  ["arrow-lake"] = lion_cove,
  ["zen"] = like(zen2, { load = "AGU0 AGU1" }),
  ["zen2"] = zen2,
  ["zen3"] = zen3,
  ["zen4"] = zen4,
  ["zen5"] = zen5,
  ["neoverse-n1"] = n1,
  ["neoverse-n2"] = n2,
  ["neoverse-v1"] = v1,
  ["neoverse-v2"] = like(v1, { alu = "S0 S1 S2 S3 M0 M1" }),
}
