//! What we know of particular models, and what we assume of the rest. The operator can override prices and context.

use super::Provider;
use crate::Money;

#[derive(Clone, Copy)]
pub(crate) struct Known {
    /// Per million tokens.
    pub input_price: Money,
    pub output_price: Money,
    pub context_tokens: u32,
    pub dialect: Dialect,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dialect {
    /// The vendor's API, with no optional field.
    Plain,
    /// Thinking is billed and would use up the output, so it is switched off.
    ThinksUnlessTold,
    /// Another server that speaks OpenAI's API.
    Compatible,
    /// Older Workers AI models take the schema without a wrapper.
    BareSchema,
}

/// Each provider's first model is its default. Prices are in thousandths of a dollar.
const MODELS: [(Provider, &str, Known); 7] = [
    // Haiku 5.5 has a longer context, but its prices rise past this.
    (Provider::Anthropic, "claude-haiku-5-5", known(100, 500, 100_000, Dialect::ThinksUnlessTold)),
    (Provider::Anthropic, "claude-haiku-4-5", known(1_000, 5_000, 100_000, Dialect::Plain)),
    (Provider::Anthropic, "claude-sonnet-5-5", known(2_000, 10_000, 100_000, Dialect::Plain)),
    (Provider::OpenAi, "gpt-6-luna", known(100, 500, 100_000, Dialect::ThinksUnlessTold)),
    (Provider::OpenAi, "gpt-5.6-luna", known(200, 1_200, 100_000, Dialect::ThinksUnlessTold)),
    (Provider::WorkersAi, "@cf/google/gemma-4-26b-a4b-it", known(100, 300, 100_000, Dialect::ThinksUnlessTold)),
    (Provider::WorkersAi, "@cf/meta/llama-3.3-70b-instruct-fp8-fast", known(293, 2_253, 24_000, Dialect::BareSchema)),
];

const fn known(input_price: u64, output_price: u64, context_tokens: u32, dialect: Dialect) -> Known {
    Known {
        input_price: Money::thousandths(input_price),
        output_price: Money::thousandths(output_price),
        context_tokens,
        dialect,
    }
}

pub(crate) fn default_model(provider: Provider) -> &'static str {
    MODELS.iter().find(|(of, ..)| *of == provider).map_or("", |(_, name, _)| name)
}

/// An unknown model is taken to be dear. On a server of the operator's own it gets Ollama's default context, past
/// which Ollama cuts a prompt without a word.
pub(crate) fn look_up(provider: Provider, name: &str, has_own_url: bool) -> Known {
    let (context_tokens, dialect) = match provider {
        Provider::OpenAi if has_own_url => (4_096, Dialect::Compatible),
        Provider::WorkersAi if name.starts_with("@cf/meta/llama-3") => (4_096, Dialect::BareSchema),
        Provider::WorkersAi => (4_096, Dialect::Plain),
        Provider::Anthropic | Provider::OpenAi => (100_000, Dialect::Plain),
    };
    let listed = MODELS.iter().find(|(of, listed, _)| *of == provider && name.starts_with(listed));
    listed.map_or(known(10_000, 50_000, context_tokens, dialect), |&(.., known)| known)
}
