//! Asks GitHub's REST API for lists, one request at a time, and waits when it says to.

use std::{
    collections::HashSet,
    io::{ErrorKind, Read},
    sync::Arc,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, de::DeserializeOwned};
use ureq::{
    Agent, Proxy,
    http::{HeaderMap, Response, StatusCode, Uri, header},
    tls::{RootCerts, TlsConfig},
};

use super::{
    Watcher,
    address::{Api, next_page},
    token::Token,
};
use crate::fields::commits::{
    CommitsError, History,
    history::{minute, plain_line},
};

const API_VERSION: &str = "2022-11-28";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const TIMEOUT: Duration = Duration::from_secs(60);
const MOST_BYTES: u64 = 64 << 20;
/// A server could page for ever. The first bounds a list that is kept whole, and the second any.
const MOST_ITEMS: usize = 100_000;
const MOST_PAGES: usize = History::MOST_COMMITS / 100 + 1;
const MOST_REDIRECTIONS: usize = 5;
const MOST_RETRIES: u32 = 3;
/// The first waits in seconds, which double: after a fault, and after a limit that names no time.
const AFTER_FAULT: u64 = 1;
const AFTER_LIMIT: u64 = 60;
/// Rather than wait longer than this many seconds, the reading stops, to go on another time.
const LONGEST_WAIT: u64 = 150;

type Answer = Response<Vec<u8>>;

pub(super) struct Client<'a> {
    agent: Agent,
    api: &'a Api,
    token: Option<&'a Token>,
    pub watcher: &'a mut dyn Watcher,
    /// When requests may be made again, if the last answer said that none remain.
    renewal: Option<u64>,
}

impl<'a> Client<'a> {
    pub fn new(api: &'a Api, token: Option<&'a Token>, watcher: &'a mut dyn Watcher) -> Self {
        #[expect(deprecated, reason = "only post-quantum keys need the other, far larger provider")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(provider);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            // A proxy would see the token in plain HTTP, and through TLS it does not.
            .proxy(Proxy::try_from_env().filter(|_| !api.is_loopback()))
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_connect(Some(CONNECT_TIMEOUT))
            .timeout_global(Some(TIMEOUT))
            .user_agent(concat!("orrery/", env!("CARGO_PKG_VERSION")))
            .accept("application/vnd.github+json");
        Self { agent: config.build().into(), api, token, watcher, renewal: None }
    }

    /// Text from the server, fit to be kept or shown.
    pub fn tidy(&self, text: &str) -> String {
        plain_line(&self.token.map_or_else(|| text.to_owned(), |token| token.hide_in(text)))
    }

    /// Every item of the list at `path`.
    pub fn list<T: DeserializeOwned>(&mut self, path: &str) -> Result<Vec<T>, CommitsError> {
        let mut items = Vec::new();
        self.pages(path, |_, page| {
            items.extend(page);
            if items.len() > MOST_ITEMS {
                return Err(CommitsError::TooMany("repositories or branches", MOST_ITEMS));
            }
            Ok(true)
        })?;
        Ok(items)
    }

    /// Gives `take` the pages of the list at `path`, as long as it asks for more.
    pub fn pages<T: DeserializeOwned>(
        &mut self,
        path: &str,
        mut take: impl FnMut(&Self, Vec<T>) -> Result<bool, CommitsError>,
    ) -> Result<(), CommitsError> {
        let (mut next, mut seen) = (Some(self.api.endpoint(path)), HashSet::new());
        while let Some(link) = next {
            if !seen.insert(link.clone()) || seen.len() > MOST_PAGES {
                return Err(CommitsError::Unintelligible("its pages have no end"));
            }
            let answer = self.follow(link)?;
            let page: Vec<T> = match answer.status() {
                StatusCode::NO_CONTENT => Vec::new(),
                _ => serde_json::from_slice(answer.body())
                    .map_err(|_| CommitsError::Unintelligible("it is not the list asked for"))?,
            };
            let goes_on = !page.is_empty() && take(self, page)?;
            next = next_page(answer.headers()).filter(|_| goes_on);
        }
        Ok(())
    }

    /// Every request passes here, so none can leave the API's host.
    fn follow(&mut self, mut link: String) -> Result<Answer, CommitsError> {
        for _ in 0..=MOST_REDIRECTIONS {
            let uri = self.api.within(&link).ok_or_else(|| CommitsError::Elsewhere(self.host()))?;
            let answer = self.insist(&uri)?;
            let location = answer.headers().get(header::LOCATION).and_then(|it| it.to_str().ok());
            match (answer.status(), location) {
                (status, _) if status.is_success() => return Ok(answer),
                (status, Some(location)) if status.is_redirection() => link = location.to_owned(),
                _ => return Err(self.refusal(&answer)),
            }
        }
        Err(CommitsError::Unintelligible("it redirects without end"))
    }

    /// Repeats a request that meets a rate limit or a passing fault.
    fn insist(&mut self, uri: &Uri) -> Result<Answer, CommitsError> {
        if let Some(renewal) = self.renewal.take().filter(|&renewal| renewal > now()) {
            self.sit_out(seconds_until(renewal), true)?;
        }
        let mut retry = 0;
        loop {
            let may_retry = retry < MOST_RETRIES;
            let pause = Duration::from_secs(AFTER_FAULT << retry);
            match self.send(uri, self.token.map(Token::header).transpose()?) {
                Ok(answer) => match self.limit_in(&answer, retry) {
                    Some(seconds) => self.sit_out(seconds, may_retry)?,
                    None if answer.status().is_server_error() && may_retry => {
                        self.watcher.wait(pause)
                    }
                    None => {
                        self.renewal = renewal_in(answer.headers());
                        return Ok(answer);
                    }
                },
                Err(fault) if may_pass(&fault) && may_retry => self.watcher.wait(pause),
                Err(fault) => {
                    let cause = self.tidy(&fault.to_string());
                    return Err(CommitsError::Unreachable { host: self.host(), cause });
                }
            }
            retry += 1;
        }
    }

    fn send(&self, uri: &Uri, token: Option<header::HeaderValue>) -> Result<Answer, ureq::Error> {
        let mut request = self.agent.get(uri).header("X-GitHub-Api-Version", API_VERSION);
        if let Some(token) = token {
            request = request.header(header::AUTHORIZATION, token);
        }
        let ((head, body), mut bytes) = (request.call()?.into_parts(), Vec::new());
        body.into_reader().take(MOST_BYTES).read_to_end(&mut bytes)?;
        Ok(Response::from_parts(head, bytes))
    }

    /// The seconds to wait, if the answer is a rate limit. A 403 may also be a plain refusal.
    fn limit_in(&self, answer: &Answer, retry: u32) -> Option<u64> {
        let is_too_many = answer.status() == StatusCode::TOO_MANY_REQUESTS;
        if !is_too_many && answer.status() != StatusCode::FORBIDDEN {
            return None;
        }
        let asked = number(answer.headers(), "retry-after");
        let stated = asked.max(renewal_in(answer.headers()).map(seconds_until));
        let is_limit = is_too_many || self.message(answer).to_lowercase().contains("rate limit");
        stated.or(is_limit.then_some(AFTER_LIMIT << retry))
    }

    fn sit_out(&mut self, seconds: u64, may_retry: bool) -> Result<(), CommitsError> {
        if seconds > LONGEST_WAIT || !may_retry {
            let until = now().saturating_add(seconds).saturating_add(59);
            let until = minute(until.try_into().unwrap_or(i64::MAX));
            return Err(CommitsError::RateLimit { until, has_token: self.token.is_some() });
        }
        self.watcher.wait(Duration::from_secs(seconds));
        Ok(())
    }

    fn refusal(&self, answer: &Answer) -> CommitsError {
        match answer.status() {
            StatusCode::UNAUTHORIZED => CommitsError::Unauthorised,
            status => {
                CommitsError::Refused { status: status.as_u16(), message: self.message(answer) }
            }
        }
    }

    fn message(&self, answer: &Answer) -> String {
        #[derive(Deserialize)]
        struct Complaint {
            message: String,
        }
        let reason = || answer.status().canonical_reason().unwrap_or_default().to_owned();
        let complaint = serde_json::from_slice::<Complaint>(answer.body());
        complaint.map_or_else(|_| reason(), |complaint| self.tidy(&complaint.message))
    }

    fn host(&self) -> String {
        self.api.authority().to_owned()
    }
}

/// A broken connection may mend at once. A machine that is offline should not be kept waiting.
fn may_pass(fault: &ureq::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    match fault {
        ureq::Error::Timeout(timeout) => *timeout != ureq::Timeout::Connect,
        ureq::Error::Io(fault) | ureq::Error::Decompress(_, fault) => {
            [BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof].contains(&fault.kind())
        }
        _ => false,
    }
}

fn renewal_in(headers: &HeaderMap) -> Option<u64> {
    number(headers, "x-ratelimit-reset")
        .filter(|_| number(headers, "x-ratelimit-remaining") == Some(0))
}

fn number(headers: &HeaderMap, name: &str) -> Option<u64> {
    headers.get(name)?.to_str().ok()?.trim().parse().ok()
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

/// A second more, as the wait must last until after that time.
fn seconds_until(time: u64) -> u64 {
    time.saturating_sub(now()).saturating_add(1)
}
