-- The notebook that is measured at the start and at the end of every run. The runner knows these names.
local function chain(name, x86, arm)
  return kernel(name) { unroll = 100, x86_64 = { body = x86 }, aarch64 = { body = arm } }
end

-- Bound by the ALUs, so a busy sibling thread slows it more than any other kind of loop.
local function twin(name)
  local x86, arm = "", ""
  for register = 8, 15 do
    x86 = x86 .. ("add r%d, rax\n"):format(register)
    arm = arm .. ("add x%d, x%d, x1\n"):format(register, register)
  end
  return kernel(name) { x86_64 = { body = x86:rep(5) }, aarch64 = { body = arm:rep(5) } }
end

measure "controls" {
  kernels = {
    chain("add", "add rax, rbx", "add x1, x1, x2"),
    chain("multiply", "imul rax, rax", "mul x1, x1, x1"),
    twin "40 adds",
    twin "40 adds again",
  },
  repetitions = 5,
}
