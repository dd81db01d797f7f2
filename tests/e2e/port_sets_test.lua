-- What the report and the terminal make of µops on sets of ports. The probed and modelled values are staged.
local expect = require "expect"
local harness = require "harness"
local staged = require "staged"
local test = harness.test

local KINDS = "slots alu mul shift branch load store fadd fmul shuffle valu vshift vmul align extract bits"
local PORTS = { alu = "0 1 5 6", mul = "1", shift = "0 6", branch = "0 6", load = "2 3", store = "4 9", fadd = "0 1" }
local SHARES = { alu = "mul, shift, branch, fadd", shift = "branch", branch = "shift", fadd = "mul" }
local SETS = { "mul", "shift", "fadd", "alu", "load", "store" }

-- The scripted PMU knows the first kernel by its bytes; see tests/stand_in/processor.c.
local SCRIPT = [[
local m = measure "m" { counters = { "ports" }, kernels = {
  kernel "first" {
    x86_64 = { body = "add rax, rcx\n mov [rsp - 8], rax\n mov rdx, [rsp - 16]" }, aarch64 = { body = "nop" } },
  kernel "second" { body = "nop" },
} }
show.ports { m, where = { kernel = { %s } } }
]]

local function replace_rows(run, file, rows)
  local lines = { table.concat(expect.csv(run .. "/" .. file).header, ",") }
  for _, row in ipairs(rows) do
    lines[#lines + 1] = '"' .. table.concat(row, '","') .. '"'
  end
  expect.write(run .. "/" .. file, table.concat(lines, "\r\n") .. "\r\n")
  staged.rewrite_csv(run .. "/manifest.csv", function(row)
    row.rows = row.file == file and #rows or row.rows
  end)
end

--- With `labelled`, the sets have Ice Lake's names. With `kinds`, the run knows only those.
local function stage_map(run, labelled, kinds)
  local rows = {}
  for _, row in ipairs(expect.csv(run .. "/run.csv")) do
    if not row.key:find(":") then
      rows[#rows + 1] = { row.key, (row.value:gsub('"', '""')) }
    end
  end
  for kind in (kinds or KINDS):gmatch("%S+") do
    local ports = PORTS[kind] or ""
    for key, value in pairs {
      probe = (PORTS[kind] or kind == "slots") and "passed" or "it is not staged",
      units = kind == "slots" and 5 or select(2, ports:gsub("%S+", "")),
      shares = SHARES[kind] or "",
      overlaps = ({ shift = "fadd", branch = "fadd", fadd = "shift, branch" })[kind] or "",
      ports = labelled and ports or "",
    } do
      rows[#rows + 1] = { key .. ":" .. kind, value }
    end
  end
  replace_rows(run, "run.csv", rows)
end

local function probed_row(point, metric, value)
  if type(value) == "string" then
    return { point, metric, "", "", "", value }
  end
  return { point, metric, value, math.max(0, value - 0.1), value + 0.1, "" }
end

--- Each loop is { probed, totals, modelled, bound, otherwise }. A probed value may be a reason. Those that are not
--- given are `otherwise`, or 0.
local function stage_loops(run, loops)
  local probed, modelled = {}, {}
  for i, loop in ipairs(loops) do
    for kind in KINDS:gmatch("%S+") do
      local value = (loop.totals or {})[kind] or loop.probed[kind] or loop.otherwise or 0
      probed[#probed + 1] = probed_row(i - 1, "unit_" .. kind, value)
    end
    for _, set in ipairs(SETS) do
      probed[#probed + 1] = probed_row(i - 1, "set_" .. set, loop.probed[set] or loop.otherwise or 0)
      if loop.modelled then
        modelled[#modelled + 1] = { i - 1, "", "set_" .. set, loop.modelled[set] or 0, "a staged model" }
      end
    end
    probed[#probed + 1] = loop.bound and probed_row(i - 1, "bound", loop.bound)
    modelled[#modelled + 1] = loop.modelled and { i - 1, "", "port_1", 7.77, "a staged model" }
  end
  replace_rows(run, "nb/m.probe.csv", probed)
  replace_rows(run, "nb/m.model.csv", modelled)
end

local function measure(program, kernels)
  expect.write("nb.lua", SCRIPT:format(kernels))
  expect.exit(expect.shell(program .. " run nb.lua -o real --patience 0 --repetitions 3"), 0)
end

--- The staged runs have no counts, whatever the host has.
local function stage(name, labelled, loops)
  if not expect.exists("real") then
    measure('"$CYCLEBOOK"', '"first", "second"')
  end
  staged.copy("real", name, function() return { cycles = 2 } end)
  stage_map(name, labelled)
  stage_loops(name, loops)
end

local function squeeze(text)
  return (text:gsub("%s+", " "))
end

--- Returns the words of the report and of its first figure, and what was printed.
local function report(run)
  local result = harness.cyclebook("report", run, "-o", run .. ".pdf", "--figures", run .. "-figures")
  expect.exit(result, 0)
  local figure = expect.shell(("pdftotext -raw %s-figures/figure-1.pdf -"):format(run)).out
  return squeeze(expect.shell(("pdftotext -raw %s.pdf -"):format(run)).out), squeeze(figure), result.out
end

local LOOPS = {
  {
    probed = { slots = 4, shift = 1.04, alu = 1.97, load = 1 }, modelled = { shift = 1, alu = 3, load = 1 },
    bound = "a dependency chain",
  },
  { probed = { slots = 2, shift = 1, mul = "no free register", alu = 0.46 }, modelled = { shift = 1, alu = 0.5 } },
}

test("one figure has the probe and the model on the sets that are used, and a line on each loop", function()
  stage("run", true, LOOPS)
  local words, figure, out = report("run")
  expect.contains(figure, "p1 mul", "p06 shift, branch", "p0156 alu", "p23 load", "probed by timing",
    "modelled (llvm-mca)", "no data")
  expect.contains(words, "first: probed 1*p06 + 2*p0156 + 1*p23, issue slots 4; bound by a dependency chain; "
    .. "the model has 3 on p0156 (probed 2).",
    "second: probed 1*p06 + 0.5*p0156, issue slots 2; no value for p1 (no free register).",
    "no figure for fmul, shuffle", "a staged model")
  for _, unwanted in ipairs { "p49", "fadd", "7.77", "1.04", "0.46", "2.00", "all of" } do
    expect.lacks(figure, unwanted)
  end
  expect.lacks(words, "Figure 2")
  expect.contains(out, "  ports: 1*p06 + 2*p0156 + 1*p23, probed; bound by a dependency chain\n",
    "no value for p1 (no free register)", "some sets of ports have no value in 1 of 2 probed points")

  expect.exit(harness.cyclebook("report", "run", "-o", "run.md"), 0)
  expect.contains(expect.read("run.md"), "(probed 2).</sub><br>\n<sub>second: probed 1\\*p06")

  stage("plain", false, LOOPS)
  expect.exit(harness.cyclebook("report", "run", "plain", "-o", "both.pdf"), 0)
  expect.contains(squeeze(expect.shell("pdftotext -raw both.pdf -").out), "probed 1*p06 + 2*p0156",
    "probed 1*shift/branch + 2*alu + 1*load")
end)

test("a run with no probed value says why, and one with no map has its figure of units", function()
  local unprobed = { probed = {}, otherwise = "the core was never quiet" }
  stage("run", true, { unprobed, unprobed })
  local words, _, out = report("run")
  expect.contains(out, "2 points: 2 ok\nno probed ports for 2 of 2 points: the core was never quiet\n")
  expect.contains(words, "probed ports", "the core was never quiet")
  expect.lacks(words, "Figure 1")

  stage("old", false, {})
  stage_map("old", false, "slots alu mul shift branch load store fadd fmul shuffle")
  replace_rows("old", "nb/m.probe.csv", { probed_row(0, "unit_alu", 3), probed_row(0, "bound", "the ALUs") })
  words, _, out = report("old")
  expect.contains(words, "Pressure on each kind of unit", "% of capacity", "first is bound by the ALUs")
  expect.lacks(out, "ports:")
end)

test("counts stand only where they are comparable, and one below the probe's is a disagreement", function()
  expect.x86()
  measure('CYCLEBOOK_STAND_IN="model=0x7e counters=8" "$CYCLEBOOK-stand-in"', '"first"')
  stage_map("real", true)
  -- The counts are 1.25, 1.5, 0.75 and 1.75 on ports 0, 1, 5 and 6, 0.875 on p23 and 1 on p49.
  stage_loops("real", { {
    probed = { mul = 3, shift = 1, alu = 1.2, load = 2, store = 1 }, totals = { alu = 4.2, fadd = 1 },
    modelled = { mul = 3, shift = 1, alu = 1.2, load = 2, store = 1 },
  } })
  local words, figure = report("real")
  expect.contains(figure, "all of p0156", "first on icelake", "2+3", "modelled (llvm-mca)")
  expect.lacks(figure, "all of p01 ")
  expect.contains(words,
    "; the counters have 1.50 on p1 (probed 3), 5.25 on all of p0156 (probed 4.2), 0.88 on p23 (probed 2).")
end)
