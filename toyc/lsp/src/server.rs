//! The order of messages, and the open documents.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};
use std::process::ExitCode;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use toy_ir::{Argument, Files};

use crate::document::{Document, Refusal, Settings};
use crate::positions::START;
use crate::requests::{self, Answer};

pub struct Server {
    phase: Phase,
    documents: BTreeMap<String, Document>,
    settings: Settings,
    can_refresh_hints: bool,
    requests_sent: i32,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

const CHANGE: &str = "textDocument/didChange";

impl Server {
    pub fn new(files: fn() -> Box<dyn Files>) -> Server {
        Server {
            phase: Phase::Starting,
            documents: BTreeMap::new(),
            settings: Settings { files, arguments: Vec::new() },
            can_refresh_hints: false,
            requests_sent: 0,
        }
    }

    pub fn exit_code(&self) -> ExitCode {
        if self.phase == Phase::ShutDown { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    /// Takes all the messages that have arrived. Only the last text of a document among them is
    /// analyzed, so a burst of keystrokes costs as much as one.
    pub fn handle(
        &mut self,
        batch: Vec<Message>,
        out: &mut impl Write,
    ) -> io::Result<Option<ExitCode>> {
        let changes = batch.iter().enumerate().filter_map(|(index, message)| match message {
            Message::Notification(it) if it.method == CHANGE => {
                Some((uri(&it.params)?.to_owned(), index))
            }
            _ => None,
        });
        let last_change: HashMap<String, usize> = changes.collect();
        for (index, message) in batch.into_iter().enumerate() {
            let reply = match message {
                Message::Request(Request { id, method, params }) => {
                    let change = uri(&params).and_then(|uri| last_change.get(uri));
                    let response = match self.answer(&method, &params, change > Some(&index)) {
                        Ok(result) => Response { id, response_result: Ok(result) },
                        Err(Refusal(code, reason)) => Response::new_err(id, code as i32, reason),
                    };
                    Some(response.into())
                }
                Message::Notification(it) if it.method == "exit" => {
                    return Ok(Some(self.exit_code()));
                }
                Message::Notification(it) if self.phase == Phase::Running => {
                    self.notice(&it.method, &it.params)
                }
                Message::Notification(_) | Message::Response(_) => None,
            };
            reply.map_or(Ok(()), |reply: Message| reply.write(out))?;
        }
        for document in self.documents.values_mut().filter(|it| !it.is_published) {
            document.is_published = true;
            let diagnostics = document.view(&self.settings).map_or_else(
                |Refusal(_, reason)| json!([{"range": START, "severity": 1, "message": reason}]),
                |view| view.diagnostics(),
            );
            publish(json!({"uri": document.uri, "version": document.version, "diagnostics": diagnostics})).write(out)?;
        }
        Ok(None)
    }

    fn answer(&mut self, method: &str, params: &Value, is_outdated: bool) -> Answer {
        let refuse = |code, reason: &str| Err(Refusal(code, reason.to_owned()));
        match (self.phase, method) {
            (Phase::Starting, "initialize") => {
                self.phase = Phase::Running;
                self.configure(&params["initializationOptions"]);
                self.can_refresh_hints =
                    params["capabilities"]["workspace"]["inlayHint"]["refreshSupport"] == true;
                let server = json!({"name": "toyc", "version": env!("CARGO_PKG_VERSION")});
                Ok(json!({"capabilities": requests::capabilities(), "serverInfo": server}))
            }
            (Phase::Starting, _) => {
                refuse(ErrorCode::ServerNotInitialized, "`initialize` comes first")
            }
            (Phase::Running, "initialize") => {
                refuse(ErrorCode::InvalidRequest, "the server is initialized already")
            }
            (Phase::ShutDown, _) => {
                refuse(ErrorCode::InvalidRequest, "the server has been shut down")
            }
            (Phase::Running, "shutdown") => {
                self.phase = Phase::ShutDown;
                self.documents.clear();
                Ok(Value::Null)
            }
            (Phase::Running, _) => {
                let Some(handler) = requests::handler(method) else {
                    return refuse(ErrorCode::MethodNotFound, &format!("there is no `{method}`"));
                };
                match uri(params).and_then(|uri| self.documents.get(uri)) {
                    Some(_) if is_outdated => {
                        refuse(ErrorCode::ContentModified, "the text has changed since")
                    }
                    Some(document) => handler(document, document.view(&self.settings)?, params),
                    None => refuse(ErrorCode::InvalidParams, "this document is not open"),
                }
            }
        }
    }

    /// Gives the message to send in return, if there is one.
    fn notice(&mut self, method: &str, params: &Value) -> Option<Message> {
        let item = &params["textDocument"];
        let text = match method {
            "textDocument/didOpen" => &item["text"],
            CHANGE if self.documents.contains_key(uri(params)?) => {
                &params["contentChanges"].as_array()?.last()?["text"]
            }
            "textDocument/didClose" => {
                let closed = self.documents.remove(uri(params)?)?;
                return Some(publish(json!({"uri": closed.uri, "diagnostics": []})));
            }
            "workspace/didChangeConfiguration" => {
                self.configure(&params["settings"]["toy"]);
                return self.start_afresh();
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                return self.start_afresh();
            }
            _ => return None,
        };
        let document = Document::new(uri(params)?, text.as_str()?, item["version"].as_i64());
        self.documents.insert(document.uri.clone(), document);
        None
    }

    fn configure(&mut self, settings: &Value) {
        let Some(arguments) = settings["arguments"].as_object() else { return };
        let argument = |(name, value): (&String, &Value)| {
            let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
            let file = || Some(Argument::File(value.as_str()?.to_owned()));
            Some((name.clone(), number.map(Argument::Number).or_else(file)?))
        };
        self.settings.arguments = arguments.iter().filter_map(argument).collect();
    }

    /// For when shapes may have changed though no text has.
    fn start_afresh(&mut self) -> Option<Message> {
        self.documents.values_mut().for_each(Document::forget);
        self.requests_sent = self.requests_sent.wrapping_add(1);
        let refresh =
            Request::new(self.requests_sent.into(), "workspace/inlayHint/refresh".into(), ());
        self.can_refresh_hints.then(|| refresh.into())
    }
}

fn uri(params: &Value) -> Option<&str> {
    params["textDocument"]["uri"].as_str()
}

fn publish(params: Value) -> Message {
    Notification { method: "textDocument/publishDiagnostics".into(), params }.into()
}
