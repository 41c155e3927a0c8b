vim.lsp.config("kubetrue", {
  cmd = { "kubetrue", "lsp" },
  filetypes = { "yaml", "helm", "json", "terraform" },
  root_markers = { ".git", ".kubetrue.yaml" },
})
vim.lsp.enable("kubetrue")
