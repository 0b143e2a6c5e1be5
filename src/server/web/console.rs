//! The console's files, which are in the binary. They hold no secret, so they need no token.

use http::Response;
use http_body_util::Full;
use tonic::body::Body;

use super::response::{response, set};
use crate::files::write::Drawing;

const SCRIPT: &str = "text/javascript; charset=utf-8";

/// Each one's path, type and text.
const FILES: &[(&str, &str, &str)] = &[
    ("/", "text/html; charset=utf-8", include_str!("console/index.html")),
    ("/style.css", "text/css; charset=utf-8", include_str!("console/style.css")),
    ("/icon.svg", "image/svg+xml", include_str!("console/icon.svg")),
    ("/answers.js", SCRIPT, include_str!("console/answers.js")),
    ("/api.js", SCRIPT, include_str!("console/api.js")),
    ("/board.js", SCRIPT, include_str!("console/board.js")),
    ("/chain.js", SCRIPT, include_str!("console/chain.js")),
    ("/charts.js", SCRIPT, include_str!("console/charts.js")),
    ("/dom.js", SCRIPT, include_str!("console/dom.js")),
    ("/drafts.js", SCRIPT, include_str!("console/drafts.js")),
    ("/generate.js", SCRIPT, include_str!("console/generate.js")),
    ("/grid.js", SCRIPT, include_str!("console/grid.js")),
    ("/key.js", SCRIPT, include_str!("console/key.js")),
    ("/lesson.js", SCRIPT, include_str!("console/lesson.js")),
    ("/live.js", SCRIPT, include_str!("console/live.js")),
    ("/main.js", SCRIPT, include_str!("console/main.js")),
    ("/puzzle.js", SCRIPT, include_str!("console/puzzle.js")),
    ("/rules.js", SCRIPT, include_str!("console/rules.js")),
];

/// The styles of what `draw` answers.
const RULES_STYLE: (&str, &str, &str) =
    ("/console/rules.css", "text/css; charset=utf-8", Drawing::STYLE);

/// The page loads nothing from elsewhere, goes in no frame, and cannot turn text into markup.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; \
                      frame-ancestors 'none'; require-trusted-types-for 'script'";

pub(super) fn file(path: &str) -> Option<Response<Body>> {
    let mut files = FILES.iter().chain([&RULES_STYLE]);
    let (_, content_type, text) = files.find(|(served, ..)| *served == path)?;
    let mut file = response(content_type, Body::new(Full::from(*text)));
    set(file.headers_mut(), [("content-security-policy", POLICY), ("cache-control", "no-cache")]);
    Some(file)
}
