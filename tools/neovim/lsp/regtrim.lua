---@type vim.lsp.Config
return {
  cmd = { "regtrim", "lsp" },
  -- A kernel may be in any header, and the server must see its unsaved text.
  filetypes = { "cuda", "cpp", "c" },
  root_markers = { ".regtrim.yaml", "compile_commands.json", ".git" },
  init_options = { preview = true },
  handlers = {
    ["regtrim/preview"] = function(_, preview, context)
      require("regtrim.preview").show(preview, context.client_id)
    end,
    -- Neovim 0.12's own handler does nothing once the buffer has been edited.
    ["workspace/codeLens/refresh"] = function(_, _, context)
      for buffer in pairs(vim.lsp.get_client_by_id(context.client_id).attached_buffers) do
        if vim.lsp.codelens.is_enabled({ bufnr = buffer }) then
          vim.lsp.codelens.enable(false, { bufnr = buffer })
          vim.lsp.codelens.enable(true, { bufnr = buffer })
        end
      end
      return vim.NIL
    end,
  },
  on_attach = function(_, buffer)
    vim.lsp.codelens.enable(true, { bufnr = buffer })
    -- This turns on clangd's hints too, so plain C and C++ are left as they were.
    if vim.bo[buffer].filetype == "cuda" then
      vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
    end
  end,
}
