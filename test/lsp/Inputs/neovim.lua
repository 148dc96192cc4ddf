-- Uses the shipped configuration on flux.cu, with the keys and functions that a user has.
local function await(what, condition)
  assert(vim.wait(300000, condition, 50), "no " .. what)
end

vim.opt.runtimepath:append(vim.env.NEOVIM_PLUGIN)
vim.cmd("filetype on")
vim.lsp.config("regtrim", { cmd = { "regtrim", "lsp", "--arch", "sm_90", "--no-database", "-j1" } })
vim.lsp.enable("regtrim")
vim.cmd.edit(arg[1])
local buffer = vim.api.nvim_get_current_buf()
local function text()
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end
local original = text()

local function lens(pattern)
  local title
  await("lens " .. pattern, function()
    for _, each in ipairs(vim.lsp.codelens.get({ bufnr = buffer })) do
      title = title or each.lens.command.title:match(pattern) and each.lens.command.title
    end
    return title
  end)
  return title
end

local function preview()
  await("preview", function()
    return vim.wo.diff
  end)
  assert(#vim.api.nvim_tabpage_list_wins(0) == 2 and text() == original, "a preview has two sides and edits nothing")
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

local function say(...)
  io.write(table.concat({ ... }, " "), "\n")
end

say("lens:", lens("^%d+ registers"))
vim.fn.search("__global__")
vim.lsp.codelens.run()
local patched = preview()
assert(patched ~= original, "the preview shows no change")
vim.api.nvim_feedkeys("q", "x", false)
assert(vim.api.nvim_get_current_buf() == buffer and text() == original, "q did not discard it")

local chosen
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    chosen = action.isPreferred and action.title or chosen
    return action.isPreferred
  end,
})
assert(preview() == patched, "the action is not the lens's patch")
say("action:", chosen)
vim.api.nvim_feedkeys("\r", "x", false)
await("edit", function()
  return text() == patched
end)
say("unsaved:", lens("^" .. chosen:match("-> (%d+) registers") .. " registers"))
vim.cmd("silent write")
