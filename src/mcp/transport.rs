//! Serves a toolbox over stdio or Streamable HTTP, to both generations of the protocol.

use std::borrow::Cow;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    InitializeRequestParams, InitializeResult, ListToolsResult, PaginatedRequestParams,
    ProtocolVersion, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::arguments::Arguments;
use super::fit::MIN_REPLY_BYTES;
use super::toolbox::{Reply, Toolbox};

pub const TOKEN_VARIABLE: &str = "OAS_EXTRACT_MCP_TOKEN";

pub struct Http {
    pub address: SocketAddr,
    /// Names by which clients reach the server, besides its address and `localhost`.
    pub hosts: Vec<String>,
    /// What clients must send as `Authorization: Bearer`.
    pub token: Option<String>,
    /// Called with the server's URL once it listens.
    pub announce: fn(&str),
}

/// Serves until the client closes stdin, or for ever over HTTP.
pub fn serve(toolbox: impl Toolbox, http: Option<Http>) -> Result<()> {
    let handler = Handler(Arc::new(toolbox));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        match http {
            Some(http) => over_http(handler, http).await,
            None => over_stdio(handler).await,
        }
    });
    // A call that still waits for the store must not keep the process alive.
    runtime.shutdown_background();
    outcome
}

async fn over_stdio(handler: Handler) -> Result<()> {
    match handler.serve(rmcp::transport::stdio()).await {
        Ok(running) => running.waiting().await.map(drop).map_err(Into::into),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

async fn over_http(handler: Handler, http: Http) -> Result<()> {
    ensure!(
        http.address.ip().is_loopback() || http.token.is_some(),
        "{} can be reached from other machines; set {TOKEN_VARIABLE} to a token that clients must send",
        http.address
    );
    let listener = tokio::net::TcpListener::bind(http.address).await;
    let listener = listener.with_context(|| format!("cannot listen on {}", http.address))?;
    let address = listener.local_addr()?;
    let own = [address.to_string(), format!("localhost:{}", address.port())];
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_allowed_origins(own.iter().map(|host| format!("http://{host}")))
        .with_allowed_hosts(
            ["localhost".into(), "127.0.0.1".into(), address.to_string()]
                .into_iter()
                .chain(http.hosts),
        );
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(handler.clone()), sessions, config);
    let mut router = axum::Router::new().route_service("/mcp", service);
    if let Some(token) = http.token {
        router =
            router.layer(axum::middleware::from_fn_with_state(Arc::from(token), require_token));
    }
    (http.announce)(&format!("http://{address}/mcp"));
    Ok(axum::serve(listener, router).await?)
}

async fn require_token(State(token): State<Arc<str>>, request: Request, next: Next) -> Response {
    let given = request
        .headers()
        .get(header::AUTHORIZATION)
        .and_then(|value| value.to_str().ok()?.split_once(' '));
    // Comparing digests takes a time that tells nothing about the token.
    let is_right = |(scheme, given): (&str, &str)| {
        scheme.eq_ignore_ascii_case("bearer") && Sha256::digest(given) == Sha256::digest(&*token)
    };
    if given.is_some_and(is_right) {
        return next.run(request).await;
    }
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], "A bearer token is required")
        .into_response()
}

#[derive(Clone)]
struct Handler(Arc<dyn Toolbox>);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(
                env!("CARGO_PKG_NAME"),
                env!("CARGO_PKG_VERSION"),
            ))
            .with_instructions(self.0.instructions())
    }

    /// 2025-03-26 alone demands batches, which rmcp does not read.
    fn supported_protocol_versions(&self) -> Cow<'static, [ProtocolVersion]> {
        let known = ProtocolVersion::KNOWN_VERSIONS.iter().cloned();
        known.filter(|it| *it != ProtocolVersion::V_2025_03_26).collect()
    }

    async fn initialize(
        &self,
        mut request: InitializeRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        // Such a client knows the revision before its own, and none after it.
        if request.protocol_version == ProtocolVersion::V_2025_03_26 {
            request.protocol_version = ProtocolVersion::V_2024_11_05;
        }
        context.peer.set_peer_info(request.clone());
        self.negotiate_initialize(&request)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.tools().to_vec()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let toolbox = self.0.clone();
        let Some(at) = toolbox.tools().iter().position(|tool| tool.name == request.name) else {
            return Err(ErrorData::invalid_params(
                format!("this server offers no tool {}", request.name),
                None,
            ));
        };
        let call = move || {
            toolbox.call(
                &request.name,
                &Arguments::new(request.arguments.unwrap_or_default(), &toolbox.tools()[at])?,
            )
        };
        let outcome =
            tokio::task::spawn_blocking(call).await.unwrap_or_else(|fault| Err(anyhow!(fault)));
        Ok(to_result(outcome).into())
    }
}

/// Some clients read only the text and some only the structure, so each is complete.
fn to_result(outcome: Result<Reply>) -> CallToolResult {
    match outcome {
        Ok(Reply::Data(data)) => CallToolResult::structured(data),
        Ok(Reply::Failure(data)) => CallToolResult::structured_error(data),
        Ok(Reply::Text(text)) => {
            let mut result = CallToolResult::success(vec![ContentBlock::text(&text)]);
            result.structured_content = Some(json!({ "text": text }));
            result
        }
        Err(error) => {
            let mut message = format!("{error:#}");
            message.truncate(message.floor_char_boundary(MIN_REPLY_BYTES));
            let mut result =
                CallToolResult::error(vec![ContentBlock::text(format!("Error: {message}"))]);
            result.structured_content = Some(json!({ "error": message }));
            result
        }
    }
}
