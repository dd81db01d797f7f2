---@meta
-- The notebook words, for the Lua language server: add this folder to `workspace.library`.

---@alias cyclebook.Value number|string|boolean

--- The kernel's name and the axes' values, as a field's function receives them.
---@class cyclebook.Axes
---@field kernel string
---@field [string] any

---@alias cyclebook.Text string|fun(p: cyclebook.Axes): string?
---@alias cyclebook.Number number|string|fun(p: cyclebook.Axes): number? a string must be "${axis}"
---@alias cyclebook.Flag boolean|string|fun(p: cyclebook.Axes): boolean?

---@class cyclebook.Fill

---@class cyclebook.Buffer
---@field size cyclebook.Number bytes from the symbol
---@field align? cyclebook.Number a power of two; default 4096
---@field offset? cyclebook.Number added to the aligned address
---@field fill? "zero"|"random"|cyclebook.Fill|fun(p: cyclebook.Axes): string|cyclebook.Fill
---@field huge? cyclebook.Flag on huge pages, or the point is skipped
---@field cursor? cyclebook.Text a register that starts at the symbol and keeps its value between samples

---@class cyclebook.KernelFields
---@field body? cyclebook.Text instructions; the runner closes the loop
---@field unroll? cyclebook.Number copies of `body` in a trip
---@field loop? cyclebook.Text a whole loop, run byte for byte
---@field count? cyclebook.Text the register that holds the iterations of `loop`; default rdi, edi or x0
---@field latency? cyclebook.Text one instruction, of which cyclebook writes a chain
---@field from? cyclebook.Text the input that the chain runs from: a register, "[base]", "flags" or "memory"
---@field to? cyclebook.Text the output that it runs to
---@field throughput? cyclebook.Text one instruction, of which cyclebook writes independent copies
---@field c? cyclebook.Text source with `void kernel(uint64_t n)`
---@field cc? cyclebook.Text default "cc"
---@field cflags? cyclebook.Text default "-O2"
---@field link? string[]|fun(point: cyclebook.Point): string[] sources, objects, libraries and linker flags
---@field place? cyclebook.Text the function that `offset` positions; default "kernel"
---@field layout? cyclebook.Number a seed for the order and padding of functions, and for the offsets of data
---@field setup? cyclebook.Text untimed instructions before the loop, in every sample
---@field teardown? cyclebook.Text untimed instructions after the loop
---@field helpers? cyclebook.Text code outside the loop, on a page of its own
---@field data? table<string, cyclebook.Buffer>|fun(p: cyclebook.Axes): table<string, cyclebook.Buffer>
---@field offset? cyclebook.Number the address of the loop's first byte, modulo 4096
---@field ssbd? cyclebook.Flag disable speculative store bypass
---@field stack_offset? cyclebook.Number bytes by which the stack pointer is lowered
---@field threads? cyclebook.Number copies that start together on distinct cores
---@field cold? false|"data"|"code"|"all"|cyclebook.Text flushed before every sample; needs `iterations`
---@field call? cyclebook.Number time only this call after loading, with no warm-up; needs `iterations`
---@field syntax? "intel"|"att"|"nasm"|"listing"|cyclebook.Text
---@field bits? 32|64|cyclebook.Number
---@field x86_64? cyclebook.KernelFields overrides on x86-64
---@field aarch64? cyclebook.KernelFields overrides on Arm
---@field requires? string[] CPU flags, as /proc/cpuinfo spells them
---@field per? cyclebook.Number operations in one iteration
---@field iterations? cyclebook.Number a fixed count for each sample
---@field expect? table<string, cyclebook.Number> registers or C globals after `iterations`, and the loop's `bytes`

---@class cyclebook.Kernel
---@field name string

--- A point's kernel, axes and metrics. Other origins are under `traced`, `modelled` and `probed`.
---@class cyclebook.Point: cyclebook.Axes
---@field cycles number
---@field ns number
---@field instructions number counted if it can be, and otherwise traced; so are the next two
---@field branches number
---@field taken_branches number
---@field traced table<string, number>
---@field modelled table<string, number>
---@field probed table<string, number>

--- For `kernel` and each axis: a value, a list, or a predicate that depends only on the value.
---@alias cyclebook.Conditions table<string, cyclebook.Value|cyclebook.Value[]|fun(value: any): boolean>

---@class cyclebook.Measurement
---@field name string
---@field at fun(self, conditions: cyclebook.Conditions): cyclebook.Point exactly one point
---@field all fun(self, conditions?: cyclebook.Conditions): cyclebook.Point[]
---@field fastest fun(self, conditions?: cyclebook.Conditions): cyclebook.Point estimated on held-out repetitions
---@field slowest fun(self, conditions?: cyclebook.Conditions): cyclebook.Point estimated on held-out repetitions
---@field ratio fun(self, fields: cyclebook.RatioFields): number its interval takes the axis's values as a sample

---@class cyclebook.RatioFields
---@field of cyclebook.Conditions
---@field to cyclebook.Conditions
---@field across string an axis, such as the seeds of layouts
---@field metric? string default "cycles"

---@class cyclebook.MeasureFields
---@field kernels cyclebook.Kernel[]
---@field sweep? table<string, cyclebook.Value[]>
---@field repetitions? integer by default each point gets as many as it needs
---@field default_table? boolean false leaves out the table that it gets if no figure shows it
---@field counters? string[] portable names, "ports", "frontend", "stalls", libpfm names, rNNNN or mem:0xADDRESS:x

---@class cyclebook.ClaimFields
---@field id? string default: the sentence
---@field value? fun(): number
---@field above? number inclusive
---@field below? number inclusive
---@field published? { value?: number, cpu?: string }
---@field unit? string
---@field headline? boolean show it on the first page of a long report, or of one with an abstract
---@field variant_of? string the id of the earlier claim that this one tests with changed code or settings
---@field inconclusive? string|fun(): string? why the value must not decide the claim
---@field untestable? string why it cannot be tested, in place of a value

--- A claim's result, for prose and figures to read. A number that is missing is nil.
---@class cyclebook.Claim
---@field verdict "holds"|"differs"|"fails"|"inconclusive"|"untestable"
---@field value? number
---@field low? number the ends of the 95% interval
---@field high? number
---@field noisy boolean it read a noisy point

---@class cyclebook.Reference
---@field author? string
---@field title? string
---@field source? string the journal, book or site
---@field year? integer|string
---@field url? string

---@class cyclebook.Figure
---@field [1] cyclebook.Measurement
---@field x? string an axis
---@field y? string an axis of a heat map
---@field metric? string|string[]|fun(point: cyclebook.Point): number a list only in a table
---@field unit? string the metric's label
---@field where? cyclebook.Conditions
---@field log? "x"|"y"|"xy"
---@field caption? string|fun(): string
---@field when? fun(): boolean whether to draw the figure, decided from the results
---@field relative_to? table<string, cyclebook.Value> each point is divided by its match with these values
---@field xlabel? string
---@field ylabel? string for bars too, y is the metric
---@field xrange? number[] the lowest and the highest value shown
---@field yrange? number[]
---@field width? "column"|"full" a column is about 240 pt
---@field model? string ports: the CPU that llvm-mca models
---@field published? { cpu?: string, [integer]: table<string, string|number> } ports and frontend

---@param words string
function title(words) end

---@param name string
function author(name) end

--- Prose for the first page. A function may read results.
---@param prose string|fun(): string
function abstract(prose) end

--- Adds a work to the references, and returns its mark for the text, such as "[1]".
---@param work string|cyclebook.Reference
---@return string
function cite(work) end

---@param heading string
function section(heading) end

--- Blank lines part paragraphs, and `backticks` set code. A function may read results.
---@param prose string|fun(): string
function text(prose) end

---@param name string
---@return fun(fields: cyclebook.KernelFields): cyclebook.Kernel
function kernel(name) end

---@param identifier string
---@return fun(fields: cyclebook.MeasureFields): cyclebook.Measurement
function measure(identifier) end

---@param sentence string
---@return fun(fields: cyclebook.ClaimFields): cyclebook.Claim
function claim(sentence) end

---@class cyclebook.Show
---@field table fun(figure: cyclebook.Figure)
---@field lines fun(figure: cyclebook.Figure)
---@field bars fun(figure: cyclebook.Figure)
---@field heatmap fun(figure: cyclebook.Figure)
---@field distribution fun(figure: cyclebook.Figure)
---@field ports fun(figure: cyclebook.Figure)
---@field frontend fun(figure: cyclebook.Figure)
---@field listing fun(figure: cyclebook.Figure)
---@field functions fun(figure: cyclebook.Figure)
show = {}

--- The measuring machine, also when the report is redrawn elsewhere.
---@type { arch: "x86_64"|"aarch64", uarch: string, flags: table<string, true> }
host = {}

--- True under --quick.
---@type boolean
quick = false

--- An inclusive list.
---@param first number
---@param last number
---@param step? number
---@return number[]
function range(first, last, step) end

--- first, twice that, and so on up to last.
---@param first number
---@param last number
---@return number[]
function powers(first, last) end

--- Fills a buffer with the string, repeated.
---@param pattern string
---@return cyclebook.Fill
function bytes(pattern) end

--- Fills a buffer with one random cycle of pointers.
---@param stride? cyclebook.Number bytes between pointers; default 64
---@return cyclebook.Fill
function chase(stride) end

--- One x86 NOP of exactly this many bytes, 1 to 15.
---@param length? integer
---@return string
function nop(length) end

--- Exactly this many NOPs.
---@param count integer
---@param length? integer of each
---@return string
function nops(count, length) end

--- Exactly this many bytes of x86 NOPs, none longer than 8.
---@param length integer
---@return string
function pad(length) end

---@param points cyclebook.Point[]|number[]
---@param metric? string|fun(point: cyclebook.Point): number default "cycles"
---@return number
function mean(points, metric) end

---@param points cyclebook.Point[]|number[]
---@param metric? string|fun(point: cyclebook.Point): number default "cycles"
---@return number
function median(points, metric) end
