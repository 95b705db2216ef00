//! The Worker: Cloudflare glue that decides nothing. The decisions are in `lazaretto_relay`.

mod api;
mod body;
mod d1;
mod http;
mod log;
mod model;
mod objects;
mod platform;

use worker::{Context, Env, event, web_sys};

#[event(fetch)]
async fn fetch(request: web_sys::Request, env: Env, _: Context) -> worker::Result<web_sys::Response> {
    http::respond(api::serve(request, &env).await)
}
