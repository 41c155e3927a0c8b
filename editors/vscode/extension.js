const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async function () {
  const settings = workspace.getConfiguration("kubetrue");
  const server = { command: settings.get("path"), args: ["lsp", ...settings.get("arguments")] };
  const documentSelector = ["yaml", "helm", "json", "terraform"].map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("kubetrue", "kubetrue", server, { documentSelector });
  await client.start();
};

exports.deactivate = function () {
  return client?.stop();
};
