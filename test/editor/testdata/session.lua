-- What a person does in Neovim, through its own client.

local function await(what, condition)
  assert(vim.wait(60000, condition, 20), "gave up waiting until " .. what)
end

local function shows(rule)
  return function()
    local first = vim.diagnostic.get(0)[1]
    return (first and first.code) == rule
  end
end

vim.cmd("filetype on")
vim.cmd.edit("pod.yaml")
await("the fault is shown", shows("string-wanted"))

local fault = vim.diagnostic.get(0)[1]
vim.api.nvim_win_set_cursor(0, { fault.lnum + 1, fault.col })
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
await("the fault is gone", shows(nil))
assert(vim.fn.getline(".") == '      value: "1234"', vim.fn.getline("."))

local typed = "    imagePullP"
vim.fn.append("$", typed)
local last = vim.fn.line("$")
local client = vim.lsp.get_clients({ bufnr = 0 })[1]
local params = { textDocument = vim.lsp.util.make_text_document_params(), position = { line = last - 1, character = #typed } }
local items = client:request_sync("textDocument/completion", params, 60000, vim.api.nvim_get_current_buf()).result
local item = vim.iter(items):find(function(each) return each.label == "imagePullPolicy" end)
vim.lsp.util.apply_text_edits({ item.textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
assert(vim.fn.getline(last) == "    imagePullPolicy: ", vim.fn.getline(last))

vim.cmd("hide edit chart/values.yaml")
vim.fn.setline(1, "memory: 1GiB")
await("the unsaved value is marked", shows("quantity"))
assert(vim.diagnostic.get(0)[1].lnum == 0)

print("all is well")
