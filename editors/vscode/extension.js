const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const [command, ...args] = workspace.getConfiguration("pdlpy").get("command");
  client = new LanguageClient("pdlpy", { command, args }, { documentSelector: ["pdlpy"] });
  return client.start();
};

exports.deactivate = () => client?.stop();
