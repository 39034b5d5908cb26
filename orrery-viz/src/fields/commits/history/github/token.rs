//! A secret that cannot be printed.

use std::fmt;

use ureq::http::HeaderValue;

use crate::fields::commits::CommitsError;

#[derive(Clone)]
pub(super) struct Token {
    secret: String,
    header: HeaderValue,
}

impl Token {
    /// A blank one, as an unset secret of a CI job gives, is none.
    pub fn new(secret: &str) -> Result<Option<Self>, CommitsError> {
        let secret = secret.trim().to_owned();
        let header = HeaderValue::try_from(format!("Bearer {secret}")).ok();
        let is_one_word = secret.bytes().all(|byte| byte.is_ascii_graphic());
        let mut header = header.filter(|_| is_one_word).ok_or(CommitsError::MalformedToken)?;
        header.set_sensitive(true);
        Ok((!secret.is_empty()).then_some(Self { secret, header }))
    }

    pub fn header(&self) -> Result<HeaderValue, CommitsError> {
        // At this level the HTTP library logs every byte that it sends.
        if log::log_enabled!(target: "ureq_proto::util", log::Level::Trace) {
            return Err(CommitsError::TokenWouldBeLogged);
        }
        Ok(self.header.clone())
    }

    pub fn hide_in(&self, text: &str) -> String {
        text.replace(&self.secret, "[token]")
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("[token]")
    }
}
