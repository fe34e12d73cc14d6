//! The MCP server: the interview and the reading commands as tools, on stdio.
//!
//! Nothing of the project is kept between calls. Each opens it afresh, and so sees later edits and
//! commits. The tools' descriptions and schemas are in `templates/mcp/`.

mod form;
mod interview;
mod reading;
mod transport;

use std::path::PathBuf;
use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, JsonObject,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Kind, Result};
use crate::templates::Templates;
use crate::ui::json;
use crate::workspace::{Environment, Project};

pub struct Settings {
    pub directory: PathBuf,
    pub user_settings: Option<PathBuf>,
    pub no_commit: bool,
    pub no_forms: bool,
}

/// Serves one client, until it closes stdin.
pub fn serve(settings: Settings) -> Result<()> {
    let failed = |cause: &dyn std::error::Error| Error::new(format!("the server stopped: {cause}"));
    let templates = Templates::default();
    let tools = templates.file("mcp/tools.json")?.text;
    let server = Server {
        settings: Arc::new(settings),
        declined: interview::Declined::default(),
        instructions: templates.file("mcp/instructions.md")?.text.into_owned(),
        tools: serde_json::from_str(&tools).map_err(|cause| failed(&cause))?,
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .map_err(|cause| failed(&cause))?;
    runtime.block_on(async {
        match server.serve(transport::Stdio::open()).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|it| failed(&it)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(&cause)),
        }
    })
}

struct Server {
    settings: Arc<Settings>,
    declined: interview::Declined,
    instructions: String,
    tools: Vec<Tool>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("spec", env!("CARGO_PKG_VERSION")))
            .with_instructions(&self.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.tools.clone()))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let response = if call.name == "interview" {
            interview::call(&self.settings, &self.declined, call, &context).await
        } else if let Some(tool) = reading::tool(&call.name) {
            let arguments = call.arguments.unwrap_or_default();
            let answer = in_project(&self.settings, move |project| tool(project, arguments)).await;
            answer.map(|(answer, warnings)| answer.warn(warnings).into())
        } else {
            let names = Vec::from_iter(self.tools.iter().map(|tool| &*tool.name)).join(", ");
            let message = format!("there is no tool `{}`. The tools are {names}", call.name);
            return Err(ErrorData::invalid_params(message, None));
        };
        // A failure is a result, so that the agent reads its hint.
        Ok(response.unwrap_or_else(|error| {
            let body = json::versioned(&json::error(&error)).unwrap_or_default();
            CallToolResult::structured_error(body).into()
        }))
    }
}

/// Runs `work` off the protocol's thread, and adds the warnings about the project's settings.
async fn in_project<T: Send + 'static>(
    settings: &Settings,
    work: impl FnOnce(&Project) -> Result<T> + Send + 'static,
) -> Result<(T, Vec<String>)> {
    let directory = settings.directory.clone();
    let environment = Environment {
        user_settings: settings.user_settings.clone(),
        ..Environment::default()
    };
    let task = tokio::task::spawn_blocking(move || {
        let (project, warnings) = Project::open(&directory, environment)?;
        Ok((work(&project)?, warnings))
    });
    let failed = |cause| Error::new(format!("the tool failed: {cause}"));
    task.await.map_err(failed)?
}

fn arguments<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_json::from_value(arguments.into()).map_err(|cause| {
        Error::new(format!("the arguments do not fit: {cause}"))
            .of_kind(Kind::Usage)
            .hint("Nothing was done. The tool's input schema lists what it takes.")
    })
}

/// The text of an argument that the command reads from a file. Some agents send it as text.
fn json_text(argument: Value) -> String {
    match argument {
        Value::String(text) => text,
        object => object.to_string(),
    }
}

/// A command's JSON, and the warnings that it would print to stderr, which no agent sees.
struct Answer {
    body: Value,
    warnings: Vec<String>,
}

impl Answer {
    fn new(body: &impl Serialize) -> Result<Self> {
        Ok(Self {
            body: json::versioned(body)?,
            warnings: Vec::new(),
        })
    }

    fn warn(mut self, warnings: Vec<String>) -> Self {
        self.warnings.extend(warnings);
        self
    }
}

impl From<Answer> for CallToolResponse {
    /// Some clients read only the text and some only the structure, so both hold everything.
    fn from(Answer { mut body, warnings }: Answer) -> Self {
        if !warnings.is_empty() {
            body["warnings"] = warnings.into();
        }
        CallToolResult::structured(body).into()
    }
}
