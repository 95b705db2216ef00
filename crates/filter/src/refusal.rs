//! The answer to a text that may not leave, worded once for the client and the relay.

use lazaretto_protocol::{Code, Place, Problem};

use crate::{Class, Finding};

const MAX_PLACES: usize = 20;

/// `None` if there is nothing to refuse.
pub fn refusal(findings: &[Finding]) -> Option<Problem> {
    let Finding { rule, line, column, .. } = findings.iter().min_by_key(|finding| finding.rule.class)?;
    let code = if rule.class == Class::Secret { Code::Secret } else { Code::Personal };
    let more = if findings.len() > 1 { format!(" ({} findings in all)", findings.len()) } else { String::new() };
    let detail = format!("not sent: line {line}, column {column} matches {}: {}{more}", rule.id, rule.explanation);
    let place =
        |finding: &Finding| Place { rule: finding.rule.id.to_owned(), line: finding.line, column: finding.column };
    Some(Problem { findings: findings.iter().take(MAX_PLACES).map(place).collect(), ..Problem::new(code, detail) })
}
