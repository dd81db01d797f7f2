-- `run --only` and `run --reuse`. A noisy measurement is never reused, so the runs to reuse have staged samples.
local expect = require "expect"
local harness = require "harness"
local staged = require "staged"

local SCRIPT = ([[
local a = measure "a" { kernels = { kernel "one" { IDLE }, kernel "two" { IDLE, unroll = 2 } } }
local b = measure "b" { kernels = { kernel "one" { IDLE, unroll = 3 } }, counters = { "page_faults" } }
measure "c" { kernels = { kernel "one" { IDLE, unroll = 5 } } }
local function ratio(id, over, under, metric)
  claim(id) { id = id, above = 0, value = function() return over()[metric] / under()[metric] end }
end
local function one(m) return function() return m:at { kernel = "one" } end end
ratio("within", one(a), function() return a:at { kernel = "two" } end, "cycles")
ratio("across", one(a), one(b), "cycles")
ratio("time", one(a), one(b), "ns")
claim "counter" { id = "counter", below = 1, value = function() return b:at {}.page_faults end }
show.bars { a, metric = function(point) return point.cycles / b:at {}.cycles end }
]]):gsub("IDLE", expect.IDLE)

local function run(folder, ...)
  return harness.cyclebook("run", "nb.lua", "-o", folder, "--patience", "0", "--repetitions", "5", ...)
end

local function steady(cycles)
  return function() return { cycles = cycles } end
end

--- Measures a script into the folder `old`, where every point then reads 2 cycles.
local function make_old(script)
  expect.write("nb.lua", script or SCRIPT)
  expect.exit(run("old"), 0)
  staged.for_reuse("old", steady(2))
end

--- The measurements that a folder has reused, each with the number of its earlier run, as in "a=1 c=1".
local function reused(folder)
  local found = {}
  for i, row in ipairs(expect.rows(expect.csv(folder .. "/provenance.csv"), { key = "earlier_run" })) do
    found[i] = row.measurement .. "=" .. row.value
  end
  return table.concat(found, " ")
end

local function cycles_of(folder, measurement)
  local rows = expect.csv(("%s/nb/%s.summary.csv"):format(folder, measurement))
  return expect.row(rows, { kernel = "one", metric = "cycles", origin = "calibrated" })
end

local function claim_of(folder, id)
  return expect.row(expect.csv(folder .. "/claims.csv"), { id = id })
end

local function fingerprint(folder)
  return expect.exit(expect.shell(("find %s -type f | sort | xargs sha256sum"):format(folder)), 0).out
end

local function words_of(pdf)
  return (expect.pdf_text(pdf):gsub("%s+", " "))
end

harness.test("--only measures what it names, and neither builds nor lists the rest", function()
  expect.write("nb.lua", SCRIPT .. 'measure "broken" { kernels = { kernel "k" { body = "no such instruction" } } }\n'
    .. 'measure "table" { kernels = { kernel "k" { throughput = "add rax, rbx" } } }')
  local result = run("part", "--only", "a, nb/c,")
  expect.exit(result, 0, "leaving out 3 of 5 measurements", "measuring 3 points")
  expect.contains(result.out, "3 untestable (not listed)", "3 left out by --only")
  expect.lacks(result.out .. result.err, "broken")
  expect.measured(cycles_of("part", "a"))
  expect.measured(cycles_of("part", "c"))
  local skipped = cycles_of("part", "b")
  expect.equal(skipped.status .. skipped.value .. ": " .. skipped.note, "skipped: left out by --only")
  for _, id in ipairs { "across", "counter" } do
    expect.equal(claim_of("part", id).verdict, "untestable", id)
    expect.contains(claim_of("part", id).note, "left out by --only")
  end
  expect.equal(expect.run_info("part", "format"), "2")
  expect.exit(harness.cyclebook("report", "part", "-o", "again.pdf"), 0)
  expect.that(expect.read("again.pdf") == expect.read("part/report.pdf"), "the redrawn report differs")
  expect.exit(harness.cyclebook("rerun", "part", "--yes", "-o", "repeated", "--patience", "0"), 0, "leaving out 3 of 5")
end)

harness.test("--only takes a notebook's name, and refuses names that it does not know", function()
  expect.write("nb.lua", SCRIPT)
  expect.write("other.lua", (expect.script_of(expect.IDLE):gsub('"m"', '"speeds"')))
  expect.each({
    { "speds", '"speds" names no measurement; did you mean speeds?' },
    { "a,othr/speeds", "did you mean other/speeds?" },
    { "nb/speeds", '"nb/speeds" names no measurement' },
    { " , ", "--only needs the names" },
    { "", "--only" },
  }, function(case)
    expect.exit(run("refused", "other.lua", "--only", case[1]), 2, case[2])
    expect.that(not expect.exists("refused"), "a refused run left a folder")
  end)
  expect.exit(run("part", "other.lua", "--only", "other"), 0, "leaving out 3 of 4", "other/speeds: 1 ")
end)

harness.test("a chain of reuses keeps each run's samples with its own calibration, and allows for drift", function()
  -- Two claims take the same mean of many points, and only the second must see it drift.
  make_old(SCRIPT .. ([[
    local wide = measure "wide" { kernels = { kernel "k" { %s } }, sweep = { x = range(1, 40) } }
    local function wide_mean() return mean(wide:all {}, "cycles") end
    claim "mean within" { above = 0, value = wide_mean }
    claim "mean across" { above = 0, value = function() return wide_mean() / b:at {}.cycles end }
  ]]):format(expect.IDLE))
  local before = fingerprint("old")
  expect.edit("nb.lua", "unroll = 3", "unroll = 4")
  local result = run("second", "--reuse", "old")
  expect.exit(result, 0, "reusing 3 of 4 measurements from old", "measuring nb/b: the kernels have changed")
  expect.equal(fingerprint("old"), before, "the old run")
  expect.equal(reused("second") .. ", format " .. expect.run_info("second", "format"), "a=1 c=1 wide=1, format 3")
  expect.equal(expect.run_info("second", "seed"), expect.run_info("old", "seed"), "the seed")
  expect.equal(expect.read("second/nb/a.samples.csv"), expect.read("old/nb/a.samples.csv"), "the samples")
  -- The second run's chain is twice as many cycles and its gate's floor twice as high, so either run's samples would
  -- be wrong by the other's. Its ALUs are 10% slower, and its cycle 20% longer.
  staged.for_reuse("second", steady(2), { calibration_cycles = 30000, gate_floor_cycles = 30000, gate_slots = 120000,
    ticks_per_second = 1250000000, date = "2031-01-01T00:00:00Z" },
    { add = 0.5, multiply = 1.5, ["40 adds"] = 5.5, ["40 adds again"] = 5.5 })
  expect.edit("nb.lua", "unroll = 5", "unroll = 6")
  expect.exit(run("third", "--reuse", "second", "--only", "c"), 0, "reusing 3 of 4")
  expect.shell("rm -rf old second")
  expect.equal(reused("third"), "a=1 b=2 wide=1")
  local a, b = cycles_of("third", "a"), cycles_of("third", "b")
  expect.equal(table.concat({ a.value, a.status, b.value, b.status }, " "), "2 ok 4 ok")
  expect.measured(cycles_of("third", "c"))

  -- The third run's own controls are real ones, so they are staged too.
  staged.for_reuse("third", steady(2))
  local redrawn = expect.exit(harness.cyclebook("report", "third"), 0)
  expect.equal(redrawn.err, "", "the warnings")
  local function margin(claim)
    return (claim.high - claim.low) / 2 / claim.value
  end
  for _, kind in ipairs { "", "mean " } do
    local within, across = claim_of("third", kind .. "within"), claim_of("third", kind .. "across")
    expect.that(margin(within) < 0.01 and within.note == "", "%s: %g, %s", within.id, margin(within), within.note)
    expect.that(margin(across) > 0.085 and margin(across) < 0.13, "%s: the margin is %g", across.id, margin(across))
    expect.contains(across.note, "different runs", "drift of 10%")
  end
  local time = claim_of("third", "time")
  expect.that(margin(time) > 0.25, "the margin of a quotient of times is %g", margin(time))
  expect.contains(time.note, "drift of 32%")
  expect.contains(words_of("third/report.pdf"), "This run took 1 measurement and reused 3 from 2 earlier runs",
    "earlier run 2 2031-01-01T00:00:00Z", "The controls of earlier run 1", "so its interval allows for a drift of 10%")
end)

harness.test("a run that reuses is read by every command, without the old folder", function()
  make_old()
  expect.exit(expect.shell("mkdir results && mv old results/first && ln -s first results/latest"), 0)
  local result = harness.cyclebook("run", "nb.lua", "--reuse", "results/latest", "--only", "b", "--patience", "0",
    "--repetitions", "5")
  expect.exit(result, 0, "reusing 2 of 3 measurements from results/latest")
  expect.equal(reused("results/latest"), "a=1 c=1")
  expect.contains(expect.exit(harness.cyclebook("report", "results/first", "results/latest", "-o", "both.md"), 0).out,
    "Run 2: through --reuse it has the same samples as run 1 in 2 measurements")
  expect.exit(expect.shell("rm -rf results/first && mv results/latest/report.pdf ."), 0)
  expect.exit(harness.cyclebook("report", "results/latest"), 0)
  expect.that(expect.read("report.pdf") == expect.read("results/latest/report.pdf"), "the redrawn report differs")
  expect.exit(harness.cyclebook("report", "results/latest", "-o", "summary.md"), 0)
  expect.contains(expect.read("summary.md"), "When each measurement was taken", "earlier run 1")
  expect.contains(expect.exit(harness.cyclebook("export", "results/latest", "a", "0"), 0).out, "int main")
  expect.tool("pdfdetach")
  expect.exit(harness.cyclebook("rerun", "report.pdf", "--yes", "-o", "repeated", "--patience", "0"), 0, "measuring 4")
  expect.equal(reused("repeated"), "")
end)

harness.test("reused ports are named by the map of the run that probed them", function()
  make_old(('measure "p" { kernels = { kernel "k" { %s } }, counters = { "ports" } }'):format(expect.IDLE))
  local usage = harness.cyclebook("report", "old").out:match("  ports: [^\n]*, probed")
  if not usage then
    harness.skip("the probe found no ports on this host")
  end
  expect.contains(expect.exit(run("new", "--reuse", "old"), 0, "measuring only the controls").out, usage)
  expect.lacks(expect.read("new/run.csv"), "probe:")
end)

harness.test("each change of a measurement or of its files has it measured again, with the reason", function()
  make_old(SCRIPT .. ([[
    for _, name in ipairs { "counted", "checked", "swept", "edited", "cut", "noisy", "crashed" } do
      measure(name) { kernels = { kernel(name) { IDLE, expect = name == "checked" and {} or nil } },
        sweep = { x = { name == "swept" and 1 or 0 } }, counters = { name == "counted" and "ns" or "ns" } }
    end]]):gsub("IDLE", expect.IDLE))
  staged.rewrite_csv("old/nb/crashed.points.csv", function(row) row.status, row.note = "failed", "it crashed" end)
  staged.for_reuse("old", function(point) return { cycles = 2, busy = point.kernel == "noisy" } end)
  expect.edit("old/nb/edited.samples.csv", '"200050"', '"200051"', 1)
  expect.edit("old/nb/cut.samples.csv", "[^\n]*\n$", "")
  expect.edit("nb.lua", 'and "ns" or', 'and "page_faults" or')
  expect.edit("nb.lua", "and {} or", "and { iterations = 7 } or")
  expect.edit("nb.lua", "and 1 or", "and 2 or")
  expect.write("nb.lua", expect.read("nb.lua") .. "\n" .. expect.script_of(expect.IDLE))
  expect.exit(run("new", "--reuse", "old"), 0, "nb/counted: the counters have changed",
    "nb/checked: the kernels have changed", "nb/swept: the points have changed", "edited.samples.csv was edited",
    "cut short", "nb/noisy: a point was noisy", "nb/crashed: a point failed", "nb/m: not in that run")
  expect.equal(reused("new"), "a=1 b=1 c=1")
end)

harness.test("nothing is reused from another machine, or with other options", function()
  make_old(expect.script_of(expect.IDLE))
  local function with_info(key)
    return function() staged.for_reuse("copy", steady(2), { [key] = "other" }) end
  end
  expect.each({
    { "its `microcode` is \"other\"", with_info "microcode" },
    { "its `os`", with_info "os" },
    { "its `version`", with_info "version" },
    { "its `pmu`", with_info "pmu" },
    { "its `quick` is \"false\"", options = { "--quick" } },
    { "its `seed`", options = { "--seed", "1000000001" } },
    { "the repetitions have changed", options = { "--repetitions", "2" } },
    { "run.csv was edited", function() expect.edit("copy/run.csv", '"paper","a4"', '"paper","letter"') end },
    { "controls-end-samples.csv was edited", function()
      expect.edit("copy/controls-end-samples.csv", '"100050"', '"100051"')
    end },
    { "provenance.csv", function() expect.shell("rm copy/provenance.csv && mkfifo copy/provenance.csv") end },
    { "leads outside", function() expect.shell("ln -sf ../../old/nb/m.samples.csv copy/nb/m.samples.csv") end },
  }, function(case)
    expect.exit(expect.shell("rm -rf copy new && cp -r old copy"), 0)
    if case[2] then
      case[2]()
    end
    expect.exit(run("new", "--reuse", "copy", table.unpack(case.options or {})), 0, case[1])
    expect.equal(reused("new") .. expect.run_info("new", "format"), "2")
  end)
end)

harness.test("a measurement is reused without building it, unless its header or its compiler has changed", function()
  expect.tool("cc")
  expect.write("step.h", "#define STEP 1\n")
  expect.write("mycc", '#!/bin/sh\n[ "$1" = --version ] && exec cat "${0%/*}/version"\n'
    .. 'echo >>"${0%/*}/compiled"\nexec cc "$@"\n')
  expect.write("version", "mycc 1\n")
  expect.shell("chmod +x mycc")
  expect.write("bytes", harness.arch == "x86_64" and "\xc3" or "\xc0\x03\x5f\xd6") -- ret
  make_old(([[
    measure "inputs" { kernels = { kernel "k" { cc = %q,
      c = '#include "step.h"\nvolatile int x;\nvoid kernel(uint64_t n) { while (n--) x += STEP; }' } } }
    measure "binary" { kernels = { kernel "k" { %s, helpers = '.incbin "%s"' } } }
  ]]):format(expect.path("mycc"), expect.IDLE, expect.path("bytes")))
  expect.shell("rm compiled")
  expect.exit(run("same", "--reuse", "old"), 0, "nb/binary: a kernel has the assembler read a file")
  expect.that(reused("same") == "inputs=1" and not expect.exists("compiled"), "it was compiled again")
  expect.equal(expect.column(expect.csv("same/nb/inputs.csv"), "path"), "step.h", "the kept inputs")
  expect.equal(expect.run_info("same", "tool:mycc"), "mycc 1")
  expect.write("step.h", "#define STEP 2\n")
  expect.exit(run("header", "--reuse", "same"), 0, "nb/inputs: step.h has changed")
  expect.write("step.h", "#define STEP 1\n")
  expect.write("version", "mycc 2\n")
  expect.exit(run("compiler", "--reuse", "same"), 0, "mycc has another version")
end)

harness.test("with --only, what cannot be reused is left out, and a later run measures it", function()
  make_old()
  expect.edit("nb.lua", "unroll = 3", "unroll = 4")
  expect.exit(run("part", "--reuse", "old", "--only", "c"), 0, "leaving out nb/b: the kernels have changed")
  expect.equal(reused("part") .. " " .. cycles_of("part", "b").status, "a=1 skipped")
  staged.for_reuse("part", steady(2))
  expect.exit(run("whole", "--reuse", "part"), 0, "measuring nb/b: left out of that run")
  expect.equal(reused("whole"), "a=1 c=2")
end)

harness.test("an interrupted run resumes with what it reused and left out", function()
  make_old()
  expect.edit("nb.lua", "unroll = 3", "unroll = 4")
  expect.exit(run("new", "--reuse", "old", "--only", "c"), 0)
  -- This is the folder of a run that was killed while it measured c.
  expect.edit("new/run.csv", "state,complete", "state,measuring")
  expect.exit(expect.shell("sed -i '/^nb.c[.]/d; /^controls-end/d' new/manifest.csv"), 0)
  expect.exit(expect.shell("rm new/nb/c.* && cp -r new bare"), 0)
  expect.exit(run("other", "--reuse", "new"), 2, "new is unfinished")
  expect.exit(run("new", "--resume", "--only", "a"), 2, "--only is not as the run began")
  expect.exit(run("old", "--resume", "--reuse", "new"), 2, "--reuse is not as the run began")
  expect.shell("rm -rf old")
  for folder, options in pairs { new = { "--reuse", "new", "--only", "c" }, bare = {} } do
    expect.exit(run(folder, "--resume", table.unpack(options)), 0, "nb/c: 1 ")
    expect.equal(table.concat({ reused(folder), cycles_of(folder, "a").value, cycles_of(folder, "b").status }, " "),
      "a=1 2 skipped")
  end
end)

harness.test("--reuse refuses what is not a run, and takes nothing from a run of an earlier release", function()
  expect.write("nb.lua", expect.script_of(expect.IDLE))
  expect.exit(run("new", "--reuse", "nowhere"), 2, "--reuse: there is no run in nowhere")
  expect.exit(run("new", "--reuse", "."), 1, "is not a run folder")
  expect.that(not expect.exists("new"), "a refused run left a folder")
  expect.exit(run("new", "--reuse", harness.root .. "/tests/runs/format-2"), 0, "reusing nothing", "no provenance.csv")
end)

harness.test("a folder that has lost track of which run took its samples is refused", function()
  expect.each({
    { "sed -i '/^provenance/d' manifest.csv", "does not list provenance.csv" },
    { "rm earlier-1-run.csv", "earlier-1-run.csv" },
    { "sed -i 's/earlier_run,1/earlier_run,2/' provenance.csv", "does not list earlier-2-run.csv" },
    { "sed -i 's/^stored,speeds/stored,other/' provenance.csv", "does not say which run took stored/speeds" },
  }, function(case)
    local copy = "rm -rf copy && cp -r %s/tests/runs/format-3 copy && cd copy && %s"
    expect.exit(expect.shell(copy:format(harness.quote(harness.root), case[1])), 0)
    expect.exit(harness.cyclebook("report", "copy"), 1, case[2])
  end)
end)
