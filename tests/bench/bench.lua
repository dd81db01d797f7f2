-- The benchmark: each part measures some of the targets in docs/performance.md, and prints what it reached.
-- It exits with 1 if it misses any.
package.path = "tests/support/?.lua;tests/bench/?.lua;" .. package.path
local harness = require "harness"
local builds = require "builds"
local common = require "common"
local google = require "google"
local instructions = require "instructions"
local loops = require "loops"
local portability = require "portability"
local probe = require "probe"
local reuse = require "reuse"
local scale = require "scale"
local waiting = require "waiting"

harness.use(arg[1])
harness.dir = harness.line("mktemp -d")
local RUNS, report, show, median, spread = common.RUNS, common.report, common.show, common.median, common.spread
local timed, run, kernel_of, measuring, named =
  common.timed, common.run, common.kernel_of, common.measuring, common.named

--- Prints one loop's row of the comparison with Google Benchmark. Returns the number of runs in which its point was ok.
local function report_loop(index, ours, theirs)
  local loop, cycles, times, ok = loops[index], {}, {}, 0
  for i = 1, RUNS do
    local point = ours[i].points[index]
    cycles[#cycles + 1] = (point.status == "ok" or point.status == "unstable") and point.cycles or nil
    ok = ok + (point.status == "ok" and 1 or 0)
    times[i] = theirs[i][loop.name]
  end
  local known = type(loop.known) == "table" and loop.known[ours[1].info.uarch] or tonumber(loop.known)
  local middle, own = median(cycles), spread(cycles)
  local wrong, ratio = known and middle and 100 * (middle / known - 1), own and own > 0 and spread(times) / own
  local met = common.check_target(own and own <= (({ latency = 0.3, ports = 0.3, branches = 3 })[loop.bound] or 1)
    and math.abs(wrong or 0) <= 1 and (loop.bound ~= "ports" or 20 * own <= spread(times)), loop.name)
  print(("%-25s %-11s %7s %6s %3d %8s %7.1f%% %6s%s"):format(loop.name, loop.bound, show("%.3f", middle),
    known and show("%+.2f%%", wrong) or "", ok, show("%.2f%%", own), spread(times), show("%.0f", ratio),
    met and "" or "  MISSED"))
  return ok
end

local parts = {}
for _, more in ipairs { portability, builds, instructions, reuse, scale, waiting } do
  for name, part in pairs(more) do
    parts[name] = part
  end
end

-- Precision and speed on the twelve loops of loops.lua, beside Google Benchmark's.
function parts.dozen()
  local kernels, ours, theirs, walls, their_walls, unwaited, each, quiet = {}, {}, {}, {}, {}, {}, {}, {}
  for i, loop in ipairs(loops) do
    kernels[i] = kernel_of(loop)
  end
  local program = google.build(loops)
  for i = 1, RUNS do
    ours[i] = run(measuring(kernels))
    local seconds, _, result = timed(program .. " --benchmark_format=csv")
    theirs[i], their_walls[i], walls[i] = google.parse(result.out), seconds, ours[i].wall
    unwaited[i] = walls[i] - ours[i].info.waiting_seconds
    quiet[i] = common.quiet_percent(ours[i].info)
    each[i] = 1000 * ours[i].info.measuring_seconds / #loops
  end
  print(("%s (%s), %d runs of each tool in alternation"):format(ours[1].info.cpu, ours[1].info.uarch, RUNS))
  print("Spread is highest over lowest, less one.")
  print("Targets: error 1%; spread 0.3% for latency and ports, 3% for branches, else 1%; 20 times tighter on ports.")
  print("loop                      bound        cycles  error  ok   spread  Google's  ratio")
  local ok = 0
  for index = 1, #loops do
    ok = ok + report_loop(index, ours, theirs)
  end
  report("points marked ok", ("%.0f%%"):format(100 * ok / #loops / RUNS), "90% or more",
    ok >= 0.9 * #loops * RUNS)
  report("measuring time for a point, with the controls' share", ("%.0f ms"):format(median(each)), "30 ms",
    median(each) <= 30)
  report("median wall time of a run, over Google Benchmark's",
    ("%.2f / %.2f s = %.3f"):format(median(walls), median(their_walls), median(walls) / median(their_walls)), "0.1",
    median(walls) <= 0.1 * median(their_walls))
  report("share of the sampling that had a quiet core", ("%.0f%%"):format(median(quiet)))
  report("that ratio, waiting aside", ("%.3f"):format(median(unwaited) / median(their_walls)), "0.02",
    median(unwaited) <= 0.02 * median(their_walls))
end

-- False verdicts: how often one kernel is found to differ from itself while every core is busy.
function parts.twins()
  local loop = named "40 independent adds"
  local script = measuring({ kernel_of(loop, "a"), kernel_of(loop, "b") }, "trial = range(1, 100)") .. [[
    for trial = 1, 100 do
      claim(tostring(trial)) { above = 1, value = function()
        return m:at { kernel = "a", trial = trial }.cycles / m:at { kernel = "b", trial = trial }.cycles
      end }
    end]]
  local hogs = harness.line("for i in $(seq $(nproc)); do timeout 300 sh -c 'while :; do :; done' "
    .. ">/dev/null 2>&1 & printf '%s ' $!; done")
  local finished, result = pcall(run, script)
  harness.shell("kill " .. hogs)
  assert(finished, result)
  local claimed, ok = 0, 0
  for _, claim in ipairs(result.claims) do
    claimed = claimed + (claim.verdict ~= "inconclusive" and 1 or 0)
  end
  for _, point in ipairs(result.points) do
    ok = ok + (point.status == "ok" and 1 or 0)
  end
  report("one kernel under two names, all cores busy",
    ("%d of 100 differ; %d%% ok"):format(claimed, ok // 2), "at most 7", claimed <= 7 and ok > 0)
end

-- The slowest and the fastest of 64 identical points must not be found to differ.
function parts.flat()
  local held, highest = 0, 0
  for _ = 1, RUNS do
    local claim = run(measuring({ kernel_of(named "40 independent adds") }, "copy = range(1, 64)")
      .. "claim 'x' { above = 1.01, value = function() return m:slowest {}.cycles / m:fastest {}.cycles end }")
      .claims[1]
    held, highest = held + (claim.verdict == "holds" and 1 or 0), math.max(highest, tonumber(claim.value))
  end
  report("slowest over fastest of a flat sweep, held above 1.01",
    ("%d of %d; at most %.4f"):format(held, RUNS, highest), "never", held == 0)
end

-- The time that a sweep over 64 offsets takes.
function parts.offsets()
  local result = run(measuring({ kernel_of(named "every 16th") }, "offset = range(0, 63)") .. "show.lines { m }")
  local ok = 0
  for _, point in ipairs(result.points) do
    ok = ok + (point.status == "ok" and 1 or 0)
  end
  report("64 offsets of a branchy loop, to PDF, waiting aside",
    ("%.1f s; %d ok"):format(result.wall - result.info.waiting_seconds, ok), "8 s",
    result.wall - result.info.waiting_seconds <= 8)
  report("measuring time for a branchy point", ("%.0f ms"):format(1000 * result.info.measuring_seconds / 64), "100 ms",
    result.info.measuring_seconds / 64 <= 0.1)
end

-- Whether a kernel's result depends on the other kernels in its measurement.
function parts.company()
  local kernels = {
    [[kernel "milliseconds an iteration" { body = "mov ecx, 2000000\n 2: imul rax, rax\n dec ecx\n jnz 2b" }]],
    [[kernel "chase over 256 KiB" { body = "mov rsi, [rsi]", data = { ring = { size = 2^18, fill = chase(64),
      cursor = "rsi" } } }]],
    [[kernel "chase over 256 MiB" { body = "mov rsi, [rsi]", data = { ring = { size = 2^28, fill = chase(64),
      cursor = "rsi" } } }]],
    [[kernel "AVX multiplies" { body = "vmulpd ymm0, ymm8, ymm8\n vmulpd ymm1, ymm8, ymm8", unroll = 16,
      requires = { "avx" } }]],
  }
  local mixed = table.move(kernels, 1, #kernels, 1, {})
  for _, loop in ipairs(loops) do
    mixed[#mixed + 1] = kernel_of(loop)
  end
  local together = run(measuring(mixed)).points
  for i, text in ipairs(kernels) do
    local alone = run(measuring { text }).points[1]
    report(text:match('"(.-)"') .. ", among 15 others over alone",
      ("%s (%s, %s)"):format(show("%.4f", alone.cycles and together[i].cycles and together[i].cycles / alone.cycles),
        together[i].status, alone.status))
  end
end

local function different_code(count)
  return measuring({ [[kernel "k" { body = "add rax, ${n}\n imul rbx, rbx\n mov [rsp - 8], rax\n xor ecx, ecx" }]] },
    "n = range(1, " .. count .. ")")
end

-- The time and memory that `check` needs to build many different kernels.
function parts.building()
  for _, count in ipairs { 4096, 40960 } do
    harness.write(harness.dir .. "/b.lua", different_code(count))
    local seconds, megabytes = timed(harness.program .. " check b.lua")
    report(("building %d points with different code"):format(count), ("%.1f s, %.0f MB"):format(seconds, megabytes),
      count == 4096 and "10 s" or "in proportion, 500 MB", seconds <= count / 409.6 and megabytes <= 500)
  end
end

local function probing(field, bodies)
  local kernels = {}
  for i, body in ipairs(bodies) do
    kernels[i] = ("kernel '%d' { %s = %q, data = { cell = { size = 64 } } }"):format(i, field, body)
  end
  local result = run(measuring(kernels, nil, "'ports'"), "--patience 300")
  return result, harness.csv(harness.dir .. "/run/b/m.probe.csv")
end

-- Whether the probe has a figure for every kind of unit, and whether its map agrees with the vendor's.
local function report_map(info)
  local vendor, found, agreed, listed = dofile("lua/port_names.lua")[info.uarch] or {}, 0, 0, 0
  for _, unit in ipairs(probe.units) do
    found = found + (info["probe:" .. unit] == "passed" and 1 or 0)
    agreed = agreed + (vendor[unit] and info["ports:" .. unit] ~= "" and 1 or 0)
    listed = listed + (vendor[unit] and 1 or 0)
    if info["probe:" .. unit] ~= "passed" then
      print(("  %s: %s"):format(unit, info["probe:" .. unit]))
    end
  end
  report("kinds of unit with a figure", ("%d of %d"):format(found, #probe.units), "all", found == #probe.units)
  report("kinds whose ports agree with the vendor's", ("%d of %d"):format(agreed, listed), "all", agreed == listed)
end

-- The port probe's accuracy, on random loops of known composition. Each run has new loops, unless SEED is set.
function parts.pressure()
  local bodies, counts, seed = {}, {}, tonumber(os.getenv("SEED")) or os.time()
  math.randomseed(seed)
  for i = 1, 60 do
    bodies[i], counts[i] = probe.random_loop()
  end
  local result, rows = probing("loop", bodies)
  local info, bars, given, right, invented = result.info, 0, 0, 0, 0
  local function holds(a, b) return a == b or (", " .. info["shares:" .. a] .. ","):find(" " .. b .. ",") end
  report_map(info)
  for _, row in ipairs(rows) do
    local set = row.metric:match("^set_(.*)") or row.metric:match("^unit_(slots)")
    if set then
      local expected = probe.expected(counts[row.point + 1], function(a, b) return holds(a, b) and holds(b, a) end)[set]
      local near = row.value ~= "" and math.abs(row.value - expected) <= 0.25
      bars, given, right = bars + 1, given + (row.value ~= "" and 1 or 0), right + (near and 1 or 0)
      invented = invented + (row.value ~= "" and expected == 0 and not near and 1 or 0)
      if not near then
        print(("  loop %d, %s: %s for %d"):format(row.point + 1, set, row.value .. row.note, expected))
      end
    end
  end
  report(("bars given, on %d random loops of seed %d"):format(#bodies, seed), ("%.1f%%"):format(100 * given / bars),
    "95%", given >= 0.95 * bars)
  report("of those, within 0.25 µop", show("%.1f%%", given > 0 and 100 * right / given), "95%",
    given > 0 and right >= 0.95 * given)
  report("bars over 0.25 on a set that the loop cannot use", tostring(invented), "none", invented == 0)
  local seconds = (result.wall - info.waiting_seconds) / #bodies
  report("time for a kernel, waiting aside", ("%.2f s"):format(seconds), "0.5 s", seconds <= 0.5)
end

-- Whether the port probe names the bottleneck of loops that were built to have one.
function parts.bounds()
  local bodies, right = {}, 0
  for i, loop in ipairs(probe.bounded) do
    bodies[i] = loop[1]
  end
  for _, row in ipairs(select(2, probing("body", bodies))) do
    local wanted = probe.bounded[row.point + 1][2]
    if row.metric == "bound" and row.note:find(wanted) then
      right = right + 1
    elseif row.metric == "bound" then
      print(("  loop %d: %s, for %s"):format(row.point + 1, row.note, wanted))
    end
  end
  report("the right bound named", ("%d of %d"):format(right, #bodies), "18 of 20", right >= 18)
end

assert(harness.arch == "x86_64", "the benchmark's loops are x86 code")
local only = os.getenv("ONLY") or ""
local all = "learning replays latencies speeds changes dozen twins flat offsets company building pressure bounds "
  .. "unchanged slower archives instructions queries reuse snippet study jobs"
for name in (only ~= "" and only or all):gmatch("%S+") do
  assert(parts[name], "no such part: " .. name)()
end
harness.shell("rm -rf " .. harness.dir)
print(#common.missed == 0 and "every target was met" or "missed: " .. table.concat(common.missed, "; "))
os.exit(#common.missed == 0)
