-- Counting, from the names in a notebook to the report: on a scripted PMU, and through the real system call.
local harness = require "harness"
local test = harness.test

local SKYLAKE = "model=0x5e counters=4 watchdog=1"

-- The scripted PMU's counts for these two kernels are set in tests/stand_in/processor.c.
local KERNELS = [[
kernel "first" { body = "add rax, rcx\n mov [rsp - 8], rax\n mov rdx, [rsp - 16]" },
kernel "second" { setup = "mov ebx, 1", body = "call f", helpers = "f: imul rax, rax\n ret" },
]]
local FIRST = {
  cycles = 2.5, instructions = 7, port_0 = 1.25, port_1 = 1.5, port_2 = 0.5, port_3 = 0.375, port_4 = 1, port_5 = 0.75,
  port_6 = 1.75, port_7 = 0.125, lsd_uops = 6, dsb_uops = 0.5, mite_uops = 0,
}

local function list(words)
  return "{ " .. words:gsub("%S+", '"%0",') .. " }"
end

local function notebook(counters, cells, kernels)
  return ('local m = measure "m" { kernels = { %s }, counters = %s, repetitions = 3 }\n%s')
    :format(kernels or KERNELS, list(counters), cells or "show.table { m }")
end

local function squeeze(text)
  return (text:gsub("%s+", " "))
end

local function assert_has(text, ...)
  for _, wanted in ipairs { ... } do
    assert(squeeze(text):find(wanted, 1, true), ("no %q in:\n%s"):format(wanted, text))
  end
end

local function assert_lacks(text, unwanted)
  assert(not squeeze(text):find(unwanted, 1, true), ("%q in:\n%s"):format(unwanted, text))
end

--- With a scenario, runs the program that has the scripted PMU (see tests/stand_in/stand_in.h). With none, runs the
--- real program.
local function cyclebook(scenario, arguments, environment)
  if scenario and harness.arch ~= "x86_64" then
    harness.skip("the scripted PMU is an x86 one")
  end
  local result = harness.shell(("cd %s && CYCLEBOOK_STAND_IN=%s %s %s %s"):format(harness.quote(harness.dir),
    harness.quote(scenario or ""), environment or "",
    harness.quote(harness.program .. (scenario and "-stand-in" or "")), arguments))
  assert(result.status == 0 and not result.err:find("Sanitizer"), result.out .. result.err)
  return result
end

local Run = {}

local function run(scenario, script, arguments, environment)
  harness.write(harness.dir .. "/n.lua", script)
  harness.shell("rm -rf " .. harness.quote(harness.dir .. "/run"))
  local result = cyclebook(scenario, "run n.lua -o run --patience 0 " .. (arguments or ""), environment)
  return setmetatable(result, { __index = Run })
end

function Run.table(_, name)
  return harness.csv(("%s/run/n/m.%s.csv"):format(harness.dir, name))
end

function Run.pdf()
  return harness.shell("pdftotext -raw " .. harness.quote(harness.dir .. "/run/report.pdf") .. " -").out
end

function Run:row(kernel, metric, origin)
  for _, row in ipairs(self:table("summary")) do
    if row.kernel == kernel and row.metric == metric and row.origin == (origin or "counted") then
      return row
    end
  end
end

function Run:assert_counts(kernel, expected)
  for metric, value in pairs(expected) do
    local row = assert(self:row(kernel, metric), metric .. " has no row")
    assert(math.abs((tonumber(row.value) or math.huge) - value) < 1e-6,
      ("%s of %s is %q, not %g: %s"):format(metric, kernel, row.value, value, row.note))
  end
end

function Run:assert_unavailable(metric, reason, origin)
  local row = assert(self:row("first", metric, origin), metric .. " has no row")
  assert(row.status == "unavailable" and row.value == "", ("%s is %s %s"):format(metric, row.status, row.value))
  assert_has(row.note, reason)
end

--- How many counters each pass has, such as "5 4 4".
function Run:passes()
  local sizes = {}
  for _, counter in ipairs(self:table("counters")) do
    local pass = counter.note == "" and tonumber(counter.pass) + 1
    if pass then
      sizes[pass] = (sizes[pass] or 0) + 1
    end
  end
  return table.concat(sizes, " ")
end

function Run:assert_calibrated_only()
  assert(not self:row("first", "cycles") and tonumber(self:row("first", "cycles", "calibrated").value))
  assert_has(self.out, "cycles, calibrated")
end

test("twelve events on four counters and the watchdog are exact, in either order", function()
  local forward = "instructions port_0 port_1 port_2 port_3 port_4 port_5 port_6 port_7 lsd_uops dsb_uops mite_uops"
  local backward = "mite_uops dsb_uops lsd_uops port_7 port_6 port_5 port_4 port_3 port_2 port_1 port_0 instructions"
  for _, counters in ipairs { forward, backward } do
    local result = run(SKYLAKE, notebook(counters))
    result:assert_counts("first", FIRST)
    result:assert_counts("second", { cycles = 4, instructions = 9, port_3 = 1.125, port_5 = 0, mite_uops = 2.5 })
    assert(result:passes() == "5 4 4", result:passes())
    assert_lacks(result.err, "cannot be counted")
  end
  assert(run("model=0x5e counters=4", notebook(forward)):passes() == "6 4 3")
  assert(run("model=0x5e counters=8", notebook(forward)):passes() == "10 3")
end)

test("counted cycles lead, with calibrated ones beside them, and counts divide by unroll and per", function()
  local result = run(SKYLAKE, notebook("instructions", [[
    claim "counted" { value = function() return m:at { kernel = "first" }.instructions end, above = 0.87, below = 0.88 }
  ]], 'kernel "first" { body = "add rax, rcx", unroll = 4, per = 2 }'))
  result:assert_counts("first", { cycles = 2.5 / 8, instructions = 7 / 8 })
  assert(tonumber(result:row("first", "cycles", "calibrated").value) > 0)
  assert(harness.csv(harness.dir .. "/run/claims.csv")[1].verdict == "holds")
  assert_has(result.out, "cycles, counted")
  assert_has(result:pdf(), "Cycles are counted by the PMU", "instructions: exact", "ports: add up")
end)

test("counted and traced instructions check each other", function()
  local result = run(SKYLAKE, notebook("instructions", nil, [[
    kernel "first" { body = nops(5) }, kernel "short" { body = nops(4) }]])) -- the scripted PMU counts 7 for both
  for _, origin in ipairs { "counted", "traced" } do
    assert_lacks(result:row("first", "instructions", origin).note, "disagree")
    assert_has(result:row("short", "instructions", origin).note, "counted instructions (7) and traced ones (6)")
  end
  assert_has(result.err, "counted instructions (7) and traced ones (6)")
  assert_has(result:pdf(), "counted instructions (7) and traced ones (6)")
end)

test("each kind of core of a hybrid CPU is counted on its own PMU", function()
  local allowed = harness.read("/proc/self/status"):match("Cpus_allowed_list:%s*(%S+)")
  local atom = tonumber(allowed:match("%d+"))
  local hybrid = ("model=0x97 counters=6 atom=%d"):format(atom + 1)
  local result = run(hybrid, notebook("instructions uops_issued ports"), "--cpu " .. atom)
  result:assert_counts("first", { cycles = 2.5, instructions = 7, uops_issued = 3 })
  result:assert_unavailable("ports", "gracemont has no events of this group")
  if tonumber(allowed) then
    harness.skip("with one CPU, only the Atom core was tried")
  end
  result = run(hybrid, notebook("instructions ports"))
  result:assert_counts("first", { cycles = 2.5, instructions = 7, port_2_3_10 = 0.875, port_5_11 = 0.75 })
  for _, sample in ipairs(result:table("samples")) do
    assert(tonumber(sample.cpu) ~= atom)
  end
end)

test("multiplexed samples are dropped, never scaled", function()
  local result = run(SKYLAKE .. " multiplex=13", notebook("instructions ports lsd_uops dsb_uops mite_uops"))
  result:assert_counts("first", FIRST)
  assert(tonumber(squeeze(result:pdf()):match("the counters were multiplexed ([%d,]+)"):gsub(",", ""), 10) > 0)
end)

test("a profiler that starts after the check leaves no counts", function()
  local result = run(SKYLAKE .. " rival=1", notebook("instructions"))
  result:assert_unavailable("instructions", "multiplexed")
  result:assert_unavailable("cycles", "stop other profilers")
  assert_has(result.out, "cycles, calibrated")
  assert_has(result:pdf(), "stop other profilers")
end)

for _, case in ipairs {
  { "ENOENT", "refuse=2", "no PMU is exposed", "bare metal" },
  { "EACCES at paranoid 3", "paranoid=3", "perf_event_paranoid is 3", "sysctl kernel.perf_event_paranoid=2" },
  { "EACCES at paranoid 4", "paranoid=4", "perf_event_paranoid is 4", "sysctl kernel.perf_event_paranoid=2" },
  { "EPERM", "refuse=1", "seccomp", "--cap-add PERFMON" },
  { "ENOSYS", "refuse=38", "without perf events", "CONFIG_PERF_EVENTS" },
  { "EBUSY", "refuse=16", "holds the PMU", "stop other profilers" },
  { "constant multiplexing", "multiplex=1", "never got a counter to itself", "kernel.nmi_watchdog=0" },
  { "a PMU that reads 0", "zeros=2", "reads 0", "passes the whole PMU through" },
  { "a PMU that overcounts", "excess=30", "on a loop known to have", "not trusted" },
} do
  test(case[1] .. " has its cause and remedy on the terminal, in doctor and in the PDF", function()
    local scenario = SKYLAKE .. " " .. case[2]
    local result = run(scenario, notebook("instructions ports lsd_uops", "show.ports { m }"))
    for _, metric in ipairs { "instructions", "port_0", "lsd_uops" } do
      result:assert_unavailable(metric, case[3])
    end
    result:assert_calibrated_only()
    for _, text in ipairs { result.err, result:pdf(), cyclebook(scenario, "doctor --patience 0").out } do
      assert_has(text, case[3], case[4])
    end
    assert_has(result:pdf(), "Nothing was counted")
    assert(select(2, result.err:gsub("cannot be counted", "")) == 1, result.err)
  end)
end

test("a counter that the host holds unseen gets no event, not even one that could be 0", function()
  for _, counters in ipairs { "port_0 port_1 port_4 port_5 port_6", "port_0 port_1 port_4 mite_uops port_6" } do
    local result = run("model=0x5e counters=4 unseen=1", notebook(counters))
    result:assert_counts("first", { port_0 = 1.25, port_1 = 1.5, port_4 = 1, port_6 = 1.75 })
    result:assert_counts("second", counters:find("mite") and { mite_uops = 2.5 } or {})
    assert(result:passes() == "4 2", result:passes())
  end
end)

test("a PMU that has no instructions, or insists on leaving guests out, still counts", function()
  local result = run(SKYLAKE .. " lacks=0x40000001", notebook("instructions"))
  result:assert_counts("first", { cycles = 2.5 })
  result:assert_unavailable("instructions", "this PMU has no such event")
  run(SKYLAKE .. " guests=1", notebook("instructions")):assert_counts("first", { cycles = 2.5, instructions = 7 })
end)

test("an event that the PMU refuses costs only itself", function()
  local kernel_mode = "UOPS_ISSUED:ANY:k=1"
  local result = run(SKYLAKE .. " lacks=0x1a8", notebook("lsd_uops dsb_uops op_retired " .. kernel_mode))
  result:assert_counts("first", { cycles = 2.5, dsb_uops = 0.5 })
  result:assert_unavailable("lsd_uops", "this PMU has no such event")
  result:assert_unavailable("op_retired", "skylake has no such event")
  result:assert_unavailable(kernel_mode, "perf_event_paranoid=1")
  for _, text in ipairs { result.err, result:pdf() } do
    assert_has(text, "this PMU has no such event", "skylake has no such event", "perf_event_paranoid=1")
  end
end)

test("where raw events are filtered, no zero is believed", function()
  local result = run(SKYLAKE .. " zeros=1", notebook("instructions ports mite_uops r1234", "show.ports { m }"))
  result:assert_counts("first", { cycles = 2.5, instructions = 7 })
  result:assert_unavailable("port_5", "the hypervisor filters it")
  result:assert_unavailable("mite_uops", "the 0 proves nothing")
  result:assert_unavailable("r1234", "the 0 proves nothing")
  assert_lacks(result:pdf(), "Where the µops came from")
end)

test("an unknown CPU counts generic events, and says that it has no model", function()
  local result = run("model=0xfe counters=4", notebook("instructions ports port_0", "show.ports { m }"))
  result:assert_counts("first", { cycles = 2.5, instructions = 7 })
  result:assert_unavailable("port_0", "generic events only")
  assert_has(result:pdf(), "generic events only", "port_0, counted ports",
    "Left out: modelled ports")
end)

test("doctor lists what can be counted, the quiet cores and the tools", function()
  local out = cyclebook("model=0x7e counters=8 lacks=0x1a8", "doctor --patience 0").out
  assert_has(out, "icelake", "counted, and calibrated as a check", "port_6 port_7_8: counted",
    "lsd_uops: unavailable: this PMU has no such event", "Quiet cores", "objdump")
end)

local function find_programs(pattern)
  local found = {}
  for path in harness.shell(('IFS=:; for d in $PATH; do ls -d "$d"/%s; done'):format(pattern)).out:gmatch("[^\n]+") do
    found[path:match("[^/]*$")] = found[path:match("[^/]*$")] or path
  end
  return found
end

local function skip_without_model()
  if not next(find_programs("llvm-mca*")) then
    harness.skip("llvm-mca is not installed")
  elseif harness.arch ~= "x86_64" then
    harness.skip("the modelled kernels are x86")
  end
end

--- A PATH with binutils and the given programs alone.
local function path_with(programs)
  local folder = harness.line("mktemp -d -p " .. harness.quote(harness.dir))
  programs.as, programs.objdump = find_programs("as").as, find_programs("objdump").objdump
  for name, target in pairs(programs) do
    harness.shell(("ln -s %s %s"):format(harness.quote(target), harness.quote(folder .. "/" .. name)))
  end
  return "PATH=" .. harness.quote(folder)
end

test("counted, modelled and published ports are drawn side by side, with where the µops came from", function()
  skip_without_model()
  local result = run(SKYLAKE, notebook("ports frontend", [[
    show.ports { m, published = { cpu = "skylake", { kernel = "first", port_0 = 1.61, lsd_uops = 5 } } }]]))
  assert_has(result:pdf(), "first on skylake", "second on skylake", "counted", "modelled (llvm-mca)", "published",
    "no data", "Where the µops came from", "LSD", "DSB", "MITE", "first (published, skylake)", "4.00 2.50")
end)

test("merged ports are drawn merged, with the model's and the published ones added up to match", function()
  skip_without_model()
  local result = run("model=0x7e counters=8", notebook("ports", [[
    show.ports { m, where = { kernel = "first" },
      published = { cpu = "icelake", { kernel = "theirs", port_2 = 0.25, port_3 = 0.42, port_4 = 0.31 } } }]]))
  result:assert_counts("first", { port_2_3 = 0.875, port_4_9 = 1, port_7_8 = 0.125 })
  assert(not result:row("first", "port_2"))
  assert_has(result:pdf(), "0 1 2+3 4+9 5 6 7+8", "0.67")
  -- Port 9 is not given, so 4+9 is not known. The figure alone is searched, as the report has real timings.
  cyclebook(nil, "report run -o again.pdf --figures figures")
  local figure = harness.shell(("pdftotext -raw %s/figures/figure-1.pdf -"):format(harness.quote(harness.dir))).out
  assert_has(figure, "0.67")
  assert_lacks(figure, "0.31")
end)

local function modelled(result, kernel, model)
  local figures = {}
  for _, row in ipairs(result:table("model")) do
    if row.point == (kernel == "first" and "0" or "1") and row.model == model then
      figures[row.metric], figures.note = tonumber(row.value), row.note
    end
  end
  return figures
end

test("every llvm-mca here models a named CPU from the bytes that ran, helpers included", function()
  skip_without_model()
  for _, path in pairs(find_programs("llvm-mca*")) do
    local result = run(nil, notebook("", 'show.ports { m, model = "skylake" }'), nil, path_with { ["llvm-mca"] = path })
    local first, second = modelled(result, "first", "skylake"), modelled(result, "second", "skylake")
    assert(first.port_4 == 1 and math.abs(first.port_2 + first.port_3 + first.port_7 - 2) < 0.03, path)
    assert(second.port_1 >= 1 and not second.cycles, path) -- the helper's imul; a call's cost is not modelled
    assert_has(result:pdf(), "first on skylake", "a model, not a measurement", first.note)
  end
end)

test("Golden Cove's third load port is 10 in every model, and Zen 5 asks for no newer LLVM", function()
  skip_without_model()
  for name, path in pairs(find_programs("llvm-mca*")) do
    local cells = 'show.ports { m, model = "sapphire-rapids" } show.ports { m, model = "zen5" }'
    local kernel = 'kernel "first" { body = "mov rax, [rsp - 8]", unroll = 60 }'
    local result = run(nil, notebook("", cells, kernel), nil, path_with { ["llvm-mca"] = path })
    assert_lacks(modelled(result, "first", "zen5").note, "newer")
    local ports = modelled(result, "first", "sapphire-rapids")
    if ports.port_10 then
      assert(ports.port_10 > 0.3 and ports.port_11 < 0.1, path)
    else
      harness.skip_case(name .. " has no model of Golden Cove")
    end
  end
end)

test("the host is modelled by the newest llvm-mca, or the report says why not", function()
  skip_without_model()
  local newest = 0
  for _, path in pairs(find_programs("llvm-mca*")) do
    newest = math.max(newest, tonumber(harness.shell(harness.quote(path) .. " --version").out:match("version (%d+)")))
  end
  local result = run(nil, notebook("ports", "show.ports { m }"))
  local figures = modelled(result, "first", "")
  assert_has(result:pdf(), figures.cycles and "modelled (llvm-mca)" or "modelled ports", figures.note)
  assert_has(modelled(run(SKYLAKE, notebook("ports")), "first", "").note, ("llvm-mca %d, skylake"):format(newest))
end)

test("a CPU that llvm-mca does not know, or would take for another, is not modelled", function()
  skip_without_model()
  local result = run(SKYLAKE, notebook("", 'show.ports { m, model = "pentium9" }'))
  assert_has(result:pdf(), "“µops on each port”", "(pentium9) does not know this CPU")
  local old = find_programs("llvm-mca-1[0-5]")
  if not next(old) then
    harness.skip("no llvm-mca here is old enough to model Alder Lake as Skylake")
  end
  result = run("model=0x97 counters=8", notebook("ports", "show.ports { m }"), nil, path_with(old))
  result:assert_unavailable("ports", "has no model of golden-cove-client", "modelled")
  assert_has(result:pdf(), "2+3+10", "install a newer LLVM")
end)

test("without llvm-mca the counted ports are drawn, and the lack is named", function()
  local path = path_with {}
  local result = run(SKYLAKE, notebook("ports", 'show.ports { m, where = { kernel = "first" } }'), nil, path)
  result:assert_unavailable("ports", "llvm-mca is not installed", "modelled")
  assert_has(result:pdf(), "first on skylake", "1.25", "1.75", "Nothing was modelled: see limitation 1",
    "1 llvm-mca is not installed")
  assert_has(cyclebook(SKYLAKE, "doctor --patience 0", path).out,
    "llvm-mca missing, and needed for modelled ports: sudo")
end)

local function skip_if_refused(row)
  if row.status == "unavailable" then
    harness.skip(row.metric .. " cannot be counted here: " .. row.note)
  end
end

test("the real kernel counts page faults exactly", function()
  local result = run(nil, notebook("page_faults", nil, [=[
    kernel "first" { iterations = 8, data = { pages = { size = 3 << 16, align = 1 << 16 } }, c = [[
      #include <stdint.h>
      #include <sys/mman.h>
      extern volatile char pages[];
      void kernel(uint64_t n) {
        while (n--) {
          mmap((void *)pages, 3 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
          pages[0] = pages[1 << 16] = pages[2 << 16] = 1;
        }
      }]] },
    kernel "second" { x86_64 = { body = "nop" }, aarch64 = { body = "nop" } }]=]))
  skip_if_refused(result:row("first", "page_faults"))
  result:assert_counts("first", { page_faults = 3 })
  result:assert_counts("second", { page_faults = 0 })
end)

test("the real kernel counts nine breakpoints exactly, in three passes", function()
  if harness.arch ~= "x86_64" then
    harness.skip("the number of breakpoints is known only for x86")
  end
  local kernel = [[kernel "first" { iterations = 8, data = { cells = { size = 64 } }, loop = [=[
    1: mov ecx, 3
    2: mov [cells], ecx
       dec ecx
       jnz 2b
       mov eax, [cells + 8]
       test edi, 3
       jnz 3f
       mov [cells + 16], eax
    3: dec edi
       jnz 1b]=] }]]
  harness.write(harness.dir .. "/n.lua", notebook("", nil, kernel))
  local listing, at, expected, names = cyclebook(nil, "check n.lua").out, {}, {}, {}
  for address in listing:gmatch("| (%x+)") do
    at[#at + 1] = tonumber(address, 16)
  end
  local cells = tonumber(listing:match("0x(4%x%x%x%x%x%x%x)"), 16)
  for i, watch in ipairs {
    { at[1], "x", 1 }, { at[2], "x", 3 }, { at[4], "x", 3 }, { at[8], "x", 0.25 }, { at[10], "x", 1 },
    { cells, "w", 3 }, { cells + 8, "w", 0 }, { cells + 8, "rw", 1 }, { cells + 16, "w", 0.25 },
  } do
    names[i] = ("mem:0x%x:%s"):format(watch[1], watch[2])
    expected[names[i]] = watch[3]
  end
  local result = run(nil, notebook("page_faults " .. table.concat(names, " "), nil, kernel))
  skip_if_refused(result:row("first", names[1]))
  result:assert_counts("first", expected)
  assert(result:passes():find("^%d 4 4 1$"), result:passes()) -- breakpoints trap, so the timed pass has none
end)
