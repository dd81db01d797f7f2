-- Whatever is done to a run folder, `report` draws it or refuses it. It never crashes.
-- docs/development.md says how to run this for longer.
local expect = require "expect"
local harness = require "harness"
local mutate = require "mutate"

local MUTANTS, FIRST_SEED = tonumber(os.getenv("MUTANTS") or 40), tonumber(os.getenv("FIRST_SEED") or 1)

local SCRIPT = ([[
local m = measure "m" {
  kernels = { kernel "one" { %s }, kernel "two" { %s, unroll = 4 } },
  sweep = { offset = { 0, 60 }, size = { 1, 8 } },
  counters = { "instructions", "page_faults" },
}
local p = measure "p" { kernels = { kernel "one" { %s } }, counters = { "ports" } }
show.table { m, metric = { "cycles", "instructions" } }
show.lines { m, x = "size", log = "xy" }
show.bars { m, metric = function(point) return point.cycles / point.size end }
show.heatmap { m, x = "offset", y = "size", where = { kernel = "one" } }
show.distribution { m, where = { size = 1 } }
show.listing { m, where = { size = 1 } }
show.frontend { m }
show.bars { m, metric = "taken_branches" }
show.lines { m, x = "offset" }
show.ports { p }
text(function() return ("%%.1f"):format(mean(m:all {}, "ns")) end)
claim "c" { value = function() return m:slowest { kernel = "two" }.cycles / p:at {}.cycles end, above = 0 }
]]):format(expect.IDLE, expect.IDLE, expect.IDLE)

harness.test("a damaged run folder is drawn or refused", function()
  expect.exit(expect.run(SCRIPT, "--repetitions", "3"), 0)
  expect.contains(expect.read("run/manifest.csv"), "m.trace.csv", "m.path.csv", "p.model.csv")
  -- The stored runs make the same mutants on every machine, and the new one has all the files of today's format.
  local stored = harness.root .. "/tests/runs/format-"
  local originals = { "run", stored .. 1, "run", stored .. 2, "run", stored .. 3, stored .. 3 }
  local seeds, drawn = {}, 0
  for i = 1, MUTANTS do
    seeds[i] = FIRST_SEED + i - 1
  end
  expect.each(seeds, function(seed)
    local original = originals[seed % #originals + 1]
    expect.exit(expect.shell(("rm -rf mutant out.* && cp -r %s mutant"):format(harness.quote(original))), 0)
    local changed = mutate.folder(expect.path("mutant"), seed)
    local compared = seed % 3 == 0 and harness.quote(original) or ""
    local output = seed % 5 == 0 and "out.md" or "out.pdf"
    local command = ("%s report mutant %s -o %s"):format(harness.quote(harness.program), compared, output)
    local result = harness.shell(("cd %s && %s"):format(harness.quote(harness.dir), command))
    local said = result.err .. result.out
    local sound = result.status <= 2 and not said:find("Sanitizer") and not said:find(": runtime error: ")
      and not said:find("out of memory") and not said:find("[\0-\8\11-\31]")
      and (expect.exists(output) or result.status > 0 and result.err:find("cyclebook: "))
    if not sound then
      local kept = ("%s/mutant-%d"):format(harness.build, seed)
      expect.shell(("rm -rf %s && cp -r mutant %s"):format(harness.quote(kept), harness.quote(kept)))
      error(("%s, with changes to %s, gave status %d:\n%s"):format(kept, changed, result.status, said:sub(1, 2000)))
    end
    drawn = drawn + (expect.exists(output) and 1 or 0)
  end)
  if os.getenv("MUTANTS") then
    print(("%d of %d mutants were drawn"):format(drawn, MUTANTS))
  end
  expect.that(drawn >= MUTANTS / 5, "only %d of %d mutants got as far as being drawn", drawn, MUTANTS)
end)
