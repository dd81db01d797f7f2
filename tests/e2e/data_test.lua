-- Buffers: their places, their fills, and what they keep.
local expect = require "expect"
local harness = require "harness"
local test = harness.test

test("buffers are placed and filled as asked", function()
  expect.x86()
  local function address(mask, buffer)
    return ([[body = "lea rax, [rip + t]\n and eax, %d", data = { t = { %s } }]]):format(mask, buffer)
  end
  expect.kernels {
    { "zero", [[body = "mov rax, [rip + t + 8184]\n mov qword ptr [rip + t + 8184], 1",
                data = { t = { size = 8192 } }, expect = { rax = 0 }]] },
    { "bytes", [[body = "mov eax, [rip + t + 4]\n movzx ebx, byte ptr [rip + t + 9]",
                 data = { t = { size = 10, offset = 3, fill = bytes "a\0c" } },
                 expect = { eax = 0x616300, ebx = 0x61 }]] },
    { "long pattern", [[body = "mov ax, [rip + t]", data = { t = { size = 2, fill = bytes "${x}abc" } },
                        expect = { ax = 0x7b24 }]] },
    { "packed", [[body = "mov rax, [rip + t + 8]", data = { t = { size = 16, fill = bytes(string.pack("<d", 1)) } },
                  expect = { rax = 0x3ff0000000000000 }]] },
    { "page", address(4095, "size = 1") .. ", expect = { eax = 0 }" },
    { "offset", address(4095, "size = 1, offset = 4157") .. ", expect = { eax = 61 }" },
    { "aligned", address(0xffffff, "size = 1, align = 1 << 24, offset = 5") .. ", expect = { eax = 5 }" },
    { "huge", address(0x1fffff, "size = 1 << 21, huge = true") .. ", expect = { eax = 0 }", may_skip = true },
    { "apart", [[body = "mov byte ptr [rip + a], 1\n mov al, [rip + b]",
                 data = { a = { size = 1 }, b = { size = 1 } }, expect = { al = 0 }]] },
    { "overrun", [[setup = "lea rsi, [rip + t]", body = "mov al, [rsi]\n add rsi, 4096", iterations = 100000,
                   data = { t = { size = 4096 } }]], failed = { "SIGSEGV" } },
    { "kept", [[body = "nop", data = { n = { size = 8 } }, iterations = 1,
                teardown = "inc qword ptr [rip + n]\n cmp qword ptr [rip + n], 3\n jb 1f\n ud2\n 1:"]],
      failed = { "SIGILL" } },
    { "too big", [[body = "nop", data = { t = { size = 1 << 38 } }]], may_skip = true },
  }
end)

test("a chase is one cycle through every slot", function()
  expect.x86()
  expect.kernels {
    sweep = "stride = { 8, 24, 64, 4096 }, slots = { 1, 2, 37 }",
    { "k", [[setup = "lea rsi, [rip + t]\n mov rbx, rsi", body = "mov rsi, [rsi]\n add rax, rsi\n sub rax, rbx",
      teardown = "sub rsi, rbx",
      data = { t = { size = function(p) return p.stride * p.slots end, offset = 8, fill = chase "${stride}" } },
      expect = function(p)
        return { iterations = p.slots, rsi = 0, rax = p.stride * p.slots * (p.slots - 1) // 2 }
      end]] },
  }
end)

test("a cursor keeps its place between samples, and a chase without one is warned of", function()
  expect.x86()
  local large = "size = 1 << 24, fill = chase(64)"
  local points, result = expect.kernels {
    { "cursor", ([[body = "mov rsi, [rsi]", data = { t = { %s, cursor = "rsi" } }]]):format(large) },
    { "restarts", ([[setup = "lea rsi, [rip + t]", body = "mov rsi, [rsi]", iterations = 100,
                     data = { t = { %s } }]]):format(large) },
    { "saved", ([[setup = "mov rsi, [rip + at]\n test rsi, rsi\n jnz 1f\n lea rsi, [rip + t]\n 1:", iterations = 100,
                  body = "mov rsi, [rsi]", teardown = "mov [rip + at], rsi",
                  data = { at = { size = 8 }, t = { %s } }]]):format(large) },
    { "follows", [[data = { t = { size = 8, cursor = "r15" }, n = { size = 8 } },
      setup = "lea rax, [rip + t]\n add rax, [rip + n]\n cmp rax, r15\n je 1f\n ud2\n 1:",
      body = "inc r15\n inc qword ptr [rip + n]"]] },
  }
  expect.equal(points[1].caution, "")
  expect.contains(points[2].caution, "cursor")
  expect.equal(points[3].caution, "")
  expect.contains(result.err, "restarts", "cursor")
  expect.contains(expect.pdf_text("run/report.pdf"), "cursor")
end)

test("random data follows the seed", function()
  local function first_word(seed)
    expect.shell("rm -rf run")
    return expect.kernels({
      { "k", [[c = "extern uint64_t t[]; uint64_t seen; void kernel(uint64_t n) { seen = t[511]; }", iterations = 1,
               data = { t = { size = 4096, fill = "random" } }, expect = { seen = 0 }]], failed = { "seen" } },
    }, "--seed", seed)[1].note
  end
  local once = first_word(1)
  expect.equal(first_word(1), once)
  expect.that(first_word(2) ~= once, "two seeds gave the same data")
end)

test("data is faulted in before timing, and counts are per iteration and per operation", function()
  expect.exit(expect.run [=[
    local touch = [[
      #include <sys/mman.h>
      extern volatile char t[];
      void kernel(uint64_t n) {
        for (uint64_t i = 0; i < n; i++) {
          if (${discard}) madvise((void *)t, 65536, MADV_DONTNEED);
          t[${discard} ? 0 : i * 4096] = 1;
        }
      }]]
    measure "m" {
      kernels = { kernel "k" { c = touch, iterations = 64, call = 1, per = "${ops}",
                               data = { t = { size = 1 << 18 } } } },
      sweep = { discard = { 0, 1 }, ops = { 1, 4 } },
      counters = { "page_faults" },
    }]=], 0)
  local faults = expect.rows(expect.csv("run/nb/m.summary.csv"), { metric = "page_faults" })
  if faults[1].status == "unavailable" then
    harness.skip(faults[1].note)
  end
  expect.each({ 0, 0, 1, 0.25 }, function(wanted, i)
    -- The first call of madvise may fault in a page of the C library.
    expect.that(math.abs(tonumber(faults[i].value) - wanted) <= wanted * 0.1, "it counted %s", faults[i].value)
    expect.equal(faults[i].origin, "counted")
  end)
end)
