-- Shows a patch in diff mode, with a tab for each of its files.
local M = {}

---@class regtrim.Preview
---@field offer integer
---@field title string
---@field files { uri: string, before: string, after: string }[]

---@type integer[]
local buffers = {}

local function close()
  for _, buffer in ipairs(buffers) do
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.api.nvim_buf_delete(buffer, { force = true })
    end
  end
  buffers = {}
end

---@param split string The command that opens the window.
---@param text string
---@param heading string
---@param keys table<string, function>
local function open_side(split, text, heading, keys)
  local buffer = vim.api.nvim_create_buf(false, true)
  table.insert(buffers, buffer)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split((text:gsub("\r?\n$", "")), "\r?\n"))
  vim.bo[buffer].modifiable = false
  vim.bo[buffer].bufhidden = "wipe"
  -- A file type would attach language servers.
  vim.bo[buffer].syntax = "cuda"
  vim.cmd(split .. " sbuffer " .. buffer)
  vim.cmd.diffthis()
  -- A window bar evaluates what follows a percent sign.
  vim.wo[0][0].winbar = heading:gsub("%%", "%%%%")
  for key, action in pairs(keys) do
    vim.keymap.set("n", key, action, { buffer = buffer, nowait = true })
  end
end

---@param preview regtrim.Preview
---@param client_id integer
function M.show(preview, client_id)
  close()
  local origin = vim.api.nvim_get_current_win()
  local function leave()
    close()
    if vim.api.nvim_win_is_valid(origin) then
      vim.api.nvim_set_current_win(origin)
    end
  end
  local function apply()
    leave()
    local client = assert(vim.lsp.get_client_by_id(client_id), "regtrim has stopped")
    local command = { command = "regtrim.apply", arguments = { { offer = preview.offer } } }
    client:request("workspace/executeCommand", command, function(problem)
      if problem then
        vim.notify("regtrim: " .. problem.message, vim.log.levels.ERROR)
      end
    end)
  end
  local keys = { ["<CR>"] = apply, q = leave }
  for number, file in ipairs(preview.files) do
    local name = vim.fs.basename(vim.uri_to_fname(file.uri))
    local help = ("%s (%d of %d). Not timed. Enter applies, q discards"):format(name, number, #preview.files)
    open_side("tab", file.before, help, keys)
    open_side("vertical rightbelow", file.after, preview.title, keys)
  end
end

return M
