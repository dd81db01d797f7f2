-- `latency`, `throughput` and `cyclebook instruction`: the loops that they write, their table, and their refusals.
local harness = require "harness"
local expect = require "expect"
local runs = require "instruction_runs"
local test, instruction, check_paths, loop_of = harness.test, runs.instruction, runs.check_paths, runs.loop_of
local texts_of = runs.texts_of

local function cycles_of(point)
  local rows = expect.rows(expect.csv("run/instructions/latency.summary.csv"), { point = point, metric = "cycles" })
  return tonumber(rows[1].value) or tonumber(rows[#rows].value)
end

test("every input of an x86 instruction gets a chain that runs, or a reason", function()
  expect.x86()
  local rows, result = check_paths {
    { "xor eax, ebx", "eax>eax ebx>eax" },
    { "adc rax, rbx", "rax>rax rbx>rax flags>rax flags>flags" },
    { "popcnt %rbx, %rax", "rbx>rax" },
    { "mov rax, [rax + 8200]", "[rax]>rax" },
    { "add eax, [rsi + rsi * 8 - 5000]", "eax>eax [rsi]>eax [rsi*8]>eax" },
    { "add [rsi], rax", "memory>memory [rsi]>memory! rax>memory!" },
    { "div rbx", "rbx>rax rbx>rdx rax>rax rax>rdx rdx>rax rdx>rdx" },
    { "idiv byte ptr [rsi]", "[rsi]>ax ax>ax" },
    { "shl rax, cl", "rax>rax cl>rax" },
    { "cmp rax, 1000", "rax>flags" },
    { "test eax, eax", "eax>flags" },
    { "cvtsi2sd xmm0, rax", "rax>xmm0 xmm0>xmm0" },
    { "divsd xmm0, xmm1", "xmm0>xmm0 xmm1>xmm0" },
    { "blendvps xmm1, xmm2", "xmm1>xmm1 xmm2>xmm1 xmm0>xmm1" },
    { "vpgatherdd ymm0, [rsi + ymm1 * 4], ymm2", "ymm0>ymm0 [rsi]>ymm0 [ymm1]>ymm0 ymm2>ymm0!" },
    { "vaddps zmm0{k1}{z}, zmm1, zmm2", "zmm1>zmm0 zmm2>zmm0 k1>zmm0" },
    { "cqo", "rax>rdx" },
    { "lea rax, [rbp + rbx]", "rbp>rax rbx>rax" },
    { "lea eax, [rbx * 4]", "rbx>eax" },
    { "nop", ">!" },
  }
  expect.contains(result.out, "flags → rax", "≤ ", "a round trip with movq", "no chain: it has no output")
  local report = expect.pdf_text("run/report.pdf")
  expect.contains(report, "flags → rax", "a round trip with movq", "xor ebx, edx")
  expect.that(report:find("from → to") < report:find("These are the loops"), "the table comes after its loops")

  -- No copy is a zeroing idiom, and each reads what the one before wrote.
  expect.equal(loop_of("xor eax, ebx", "ebx").code, "xor eax, ebx\nxor ecx, eax\nxor edx, ecx\nxor ebx, edx\n", "xor")
  local destinations = {}
  for register in loop_of("popcnt %rbx, %rax").code:gmatch("popcnt (%w+), rbx\n") do
    expect.that(not destinations[register] and register ~= "rbx", "popcnt writes %s twice", register)
    destinations[register], destinations[#destinations + 1] = true, register
  end
  expect.that(#destinations >= 8, "popcnt has %d copies", #destinations)
  local rest = loop_of("adc rax, rbx").code:gsub("xor (%w+), %1\nadc %w+, rbx\nadc %w+, rbx\n", "")
  expect.equal(rest, "", "what is not one xor and two adc")
  expect.contains(loop_of("adc rax, rbx", "flags", "flags").code, "jrcxz")
  expect.contains(loop_of("lea rax, [rbp + rbx]").code, "{disp8} lea")
  expect.contains(loop_of("add [rsi], rax").code, "[rsi]", "[rsi+120]")

  expect.equal(loop_of("test eax, eax", "eax").bridge, "test r8, r9", "the bridge from the zero flag")

  local trip = expect.row(rows, { instruction = "cvtsi2sd xmm0, rax", from = "rax" })
  expect.equal(trip.upper_bound, "true", "a round trip's upper_bound")
  local chain, bridge = loop_of("shl rax, cl", "cl"), loop_of("xor r8, r9", "r8")
  local net = expect.row(rows, { instruction = "shl rax, cl", from = "cl" }).value
  expect.that(math.abs(cycles_of(chain.point) - 2 * cycles_of(bridge.point) - net) < 1e-3, "%s is not net of xor", net)
  expect.equal(#expect.rows(rows, { instruction = "xor r8, r9" }), 0, "the bridge's rows")
end)

test("an instruction that is also a bridge has each of its rows once", function()
  expect.x86()
  local rows = check_paths { { "xor r8, r9", "r8>r8 r9>r8" }, { "cqo", "rax>rdx" } }
  expect.contains(expect.row(rows, { instruction = "cqo", metric = "latency" }).note, "measured for xor")
end)

test("the part of a register that a scalar instruction keeps is not zero", function()
  expect.x86()
  local cases = {
    { "cvtsi2sd xmm0, rax" }, { "movss xmm0, xmm1" }, { "movlps xmm0, [rsi]" },
    { "roundsd xmm0, xmm1, 0" },
  }
  expect.exit(instruction("addps xmm0, xmm1", "", texts_of(cases)), 0)
  expect.each(cases, function(case)
    expect.contains(loop_of(case[1], "xmm0").setup, "movups xmm0, [rip + upper_one]")
  end)
  expect.equal(loop_of("addps xmm0, xmm1", "xmm0").setup, "", "the setup of a packed sum")
end)

test("the floating-point chains raise no exception but inexactness", function()
  expect.x86()
  local texts = { "divss xmm0, xmm1", "divpd xmm0, [rsi]", "sqrtsd xmm0, xmm1", "mulps xmm0, xmm1", "addsd xmm0, xmm1",
    "rcpps xmm0, xmm1", "cvttsd2si rax, xmm0", "comiss xmm0, xmm1", "cvtpd2ps xmm0, xmm1",
    "cvtss2sd xmm0, xmm1", "cvtsi2ss xmm0, eax" }
  expect.exit(instruction(table.unpack(texts)), 0)
  expect.shell("mv run table")
  local cases = {}
  for _, metric in ipairs { "latency", "throughput" } do
    for _, row in ipairs(expect.csv(("table/instructions/%s.generated.csv"):format(metric))) do
      local format = row.instruction:find("^%w+d[ 2]") and "<d" or "<f"
      local nearly_one = ("bytes(%q)"):format(format:pack(1 - (format == "<d" and 2 ^ -53 or 2 ^ -24)))
      local fields = [[setup = %q, body = %q,
        teardown = "stmxcsr [rip + status]\n mov eax, [rip + status]\n and eax, 31",
        expect = { iterations = 20000, eax = 0 }, data = { status = { size = 4 }, zeros = { size = 64 },
        memory = { size = 12288, fill = %s }, nearly_one = { size = 64, fill = %s },
        upper_one = { size = 64, fill = bytes(string.pack("<dd", 0, 1)) },
        fraction = { size = 64, fill = bytes(string.pack(%q, 0.7182818)) } }]]
      nearly_one = nearly_one:gsub("[\128-\255]", function(byte) return "\\" .. byte:byte() end)
      cases[#cases + 1] = { metric .. row.point, fields:format(row.setup, row.code, nearly_one, nearly_one, format) }
    end
  end
  expect.that(#cases > 20, "there are only %d loops", #cases)
  expect.kernels(cases)
end)

test("what no loop can time, or this CPU lacks, is skipped with the reason", function()
  expect.x86()
  local cases = {
    { "fadd st, st(1)", "x87" }, { "rep movsb", "its address is implicit" }, { "mov eax, ds", "not a general" },
    { "div rdx", "upper half of its dividend" }, { "clzero", "its address is implicit" },
    { "mov eax, es:[rsi]", "its prefix" },
    { "vprotd xmm0, xmm1, 1", "this CPU lacks it (XOP)", flag = "xop" },
  }
  local result = instruction(texts_of(cases))
  expect.exit(result, 0)
  expect.each(cases, function(case)
    if case.flag and (" " .. expect.run_info("run", "flags") .. " "):find(" " .. case.flag .. " ") then
      return harness.skip_case("this CPU has " .. case.flag)
    end
    local row = expect.row(expect.csv("run/instructions.csv"), { instruction = case[1], metric = "throughput" })
    expect.equal(row.status .. row.value, "skipped", "the status and value")
    expect.contains(row.note, case[2])
    expect.contains(result.out, case[2])
  end)
end)

test("a mistake in an instruction is refused before anything is measured", function()
  expect.x86()
  local cases = {
    { "imull eax ebx", "`imull eax ebx`: " }, { "imul r64, r64", "`r64` stands for a kind of operand" },
    { "add rax, rbx; add rbx, rax", "2 instructions" }, { "jne again", "flow of control" },
    { "call rax", "flow of control" }, { "ud2", "traps" }, { "push rax", "stack pointer" }, { "hlt", "privileged" },
    { "ad rax, rbx", "no such instruction" }, { "add rax, rbz", "write a register" },
    { "mov eax, [esi]", "use the 64-bit register" },
    { "\27[32mnop", "write only the instruction" }, { "\255", "argument 2 is not an instruction" },
  }
  expect.each(cases, function(case)
    local result = instruction("nop", case[1])
    expect.exit(result, 2, case[2])
    expect.that(not result.err:find("set %a+ =") and not result.err:find("`data`"), "it advises on a script")
    expect.that(not expect.exists("run"), "it left a run folder")
  end)
  expect.exit(instruction(" "), 2, "every argument is blank")
  expect.exit(instruction("bswap", "rax"), 2, "put quotes around")
end)

test("a kernel's `latency` and `throughput` give metrics per instruction", function()
  local result = expect.run [[
    latency, throughput = "still", "globals"
    local function both(field, x86, arm) return { x86_64 = { [field] = x86 }, aarch64 = { [field] = arm } } end
    local m = measure "m" {
      kernels = {
        kernel "chain" (both("latency", "imul rax, rbx", "mul x0, x1, x2")),
        kernel "copies" (both("throughput", "imul rax, rbx", "mul x0, x1, x2")),
        kernel "bridged" { x86_64 = { latency = "add rax, [rsi]", from = "rsi" },
                           aarch64 = { latency = "ldrb w0, [x1]", from = "x1" } },
      },
      sweep = { latency = { 1 }, throughput = { 2 }, from = { 3 } },
    }
    show.listing { m, where = { kernel = "chain" } }
  ]]
  expect.exit(result, 0)
  local summary = expect.csv("run/nb/m.summary.csv")
  for _, kernel in ipairs { "chain", "copies" } do
    local value = tonumber(expect.row(summary, { kernel = kernel, metric = "instructions", origin = "traced" }).value)
    expect.that(value > 1 and value < 1.04, "%s runs %s instructions for each", kernel, value)
  end
  expect.contains(expect.row(summary, { kernel = "bridged", metric = "ns" }).note, "closes the chain")
  local bridged = expect.row(expect.csv("run/instructions.csv"), { point = "2" })
  expect.equal(bridged.upper_bound, "true", "upper_bound with no kernel for the bridge")
  expect.contains(result.out, "no kernel has measured latency", "; it includes the `")

  -- A report needs no assembler, and `export` writes the same loop again.
  expect.shell("cp run/instructions.csv before.csv && rm run/instructions.csv")
  expect.shell('PATH=/nowhere "$CYCLEBOOK" report run -o run/report.pdf && cmp before.csv run/instructions.csv')
  local exported = harness.cyclebook("export", "run", "m", "0")
  expect.exit(exported, 0)
  expect.lacks(exported.err, "other bytes")
end)

test("fields that do not go with one instruction are refused", function()
  expect.x86()
  expect.kernels_refused {
    { 'latency = "add rax, rbx", body = "nop"', "exactly one of" },
    { 'throughput = "add rax, rbx", from = "rax"', "`from` does not go with `throughput`" },
    { 'latency = "add rax, rbx", unroll = 4', "`unroll` does not go with `latency`" },
    { 'latency = "add rax, rbx", per = 4', "`per` does not go with `latency`" },
    { 'latency = "adc rax, rbx", from = "rcx"', "inputs are: rax, rbx, flags" },
    { 'latency = "pop rax"', "stack pointer" },
  }
end)

test("the table has the ports, or the reason why not", function()
  local text = harness.arch == "x86_64" and "imul rax, rbx" or "mul x0, x1, x2"
  expect.exit(harness.cyclebook("instruction", text, "-o", "run", "--patience", "0", "--repetitions", "1"), 0)
  local row = expect.row(expect.csv("run/instructions.csv"), { metric = "throughput" })
  expect.that(row.probed_ports ~= "" or row.ports_note ~= "", "there are no ports, and no reason")
end)
