//! Reads an account on GitHub, and keeps what it has read.

mod address;
mod client;
mod repository;
mod token;

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use etcetera::BaseStrategy;

use self::{
    address::Api,
    client::Client,
    repository::{Listed, is_plain_name},
    token::Token,
};
use super::{CommitsError, History, Repository, cache::Cache, check_size};

/// A repository that is forbidden, gone or blocked by law need not stop the others.
const WITHHELD: [u16; 4] = [403, 404, 410, 451];
/// GitHub's limit. Every kind of token is longer, so none is sent or shown as a name by mistake.
const LONGEST_ACCOUNT: usize = 39;
/// A long reading is saved this often, so that little is lost if it is interrupted.
const SAVE_EVERY: Duration = Duration::from_secs(20);

/// Follows a reading, which may take minutes. `()` is a watcher that shows nothing.
pub trait Watcher {
    /// The repository with this `name` is next, after `done` of `all`.
    fn reading(&mut self, _name: &str, _done: usize, _all: usize) {}

    /// Lets time pass before the next request.
    fn wait(&mut self, time: Duration) {
        thread::sleep(time);
    }
}

impl Watcher for () {}

/// A user or an organisation on GitHub, and how to read it.
#[derive(Clone, Debug)]
pub struct GitHub {
    account: String,
    api: Api,
    token: Option<Token>,
    has_private: bool,
    has_forks: bool,
}

/// What is known of an account so far.
struct Holdings {
    repositories: BTreeMap<String, Repository>,
    /// How many have never been read, unless not even the list has.
    unread: Option<usize>,
    notices: Vec<String>,
}

impl GitHub {
    /// The public repositories of `account` on github.com, without forks, read with no token.
    pub fn new(account: &str) -> Result<Self, CommitsError> {
        let account = account.trim().trim_start_matches('@').to_owned();
        if !is_plain_name(&account) || account.len() > LONGEST_ACCOUNT {
            return Err(CommitsError::Account);
        }
        Ok(Self { account, api: Api::public(), token: None, has_private: false, has_forks: false })
    }

    /// Reads another server, such as `https://example.com/api/v3`. Only loopback may be plain HTTP.
    pub fn with_api(self, address: &str) -> Result<Self, CommitsError> {
        Ok(Self { api: Api::new(address)?, ..self })
    }

    /// Sends this token to the API's host, and nowhere else.
    pub fn with_token(self, secret: &str) -> Result<Self, CommitsError> {
        Ok(Self { token: Token::new(secret)?, ..self })
    }

    /// Takes the token from `GITHUB_TOKEN` or else `GH_TOKEN`, and the server from `GITHUB_API_URL`,
    /// where they are set. Neither is a setting, so no view from someone else can divert the token.
    pub fn with_environment(self) -> Result<Self, CommitsError> {
        let variable = |name| {
            let value = env::var_os(name)?.to_string_lossy().trim().to_owned();
            (!value.is_empty()).then_some(value)
        };
        let secret = variable("GITHUB_TOKEN").or_else(|| variable("GH_TOKEN"));
        let reader = self.with_token(&secret.unwrap_or_default())?;
        match variable("GITHUB_API_URL") {
            Some(address) => reader.with_api(&address),
            None => Ok(reader),
        }
    }

    /// Whether the private repositories that the token can see are read too.
    pub fn with_private(self, has_private: bool) -> Self {
        Self { has_private, ..self }
    }

    /// Whether forks are read.
    pub fn with_forks(self, has_forks: bool) -> Self {
        Self { has_forks, ..self }
    }

    /// The account's file in the user's folder of caches, which is made if need be.
    pub(crate) fn usual_cache(&self) -> Result<PathBuf, CommitsError> {
        let home = etcetera::choose_base_strategy().map_err(|_| CommitsError::NoHome)?;
        let folder = home.cache_dir().join("orrery");
        fs::create_dir_all(&folder).map_err(CommitsError::in_file(&folder))?;
        let name = self.identity().replace(['/', ':'], "-");
        Ok(folder.join(format!("{name}{}.json.gz", if self.has_private { "+private" } else { "" })))
    }

    /// Brings the file `cache` up to date, reading only the repositories that have changed.
    ///
    /// If GitHub is out of reach or its rate limit is used up, what was read is kept for the next
    /// time. That is an error only if some repository has never been read.
    pub fn read(&self, cache: &Path, watcher: &mut dyn Watcher) -> Result<History, CommitsError> {
        if self.has_private && self.token.is_none() {
            return Err(CommitsError::PrivateWithoutToken);
        }
        let earlier = Cache::earlier(cache, Some(&self.identity()))?;
        let unread = earlier.as_ref().map(|earlier| earlier.unread);
        let repositories = (earlier.into_iter().flat_map(|it| it.repositories.into_owned()))
            .map(|repository| (repository.name.clone(), repository))
            .collect();
        let mut holdings = Holdings { repositories, unread, notices: Vec::new() };
        // The file may be handed on after this, whether or not GitHub answers.
        let is_unasked = |_: &String, it: &mut Repository| it.is_private && !self.has_private;
        if holdings.repositories.extract_if(.., is_unasked).count() > 0 {
            self.save(&holdings, cache)?;
        }

        let mut client = Client::new(&self.api, self.token.as_ref(), watcher);
        let result = self.list(&mut client).and_then(|listing| {
            let result = self.refresh(&listing, &mut holdings, &mut client, cache);
            self.save(&holdings, cache).and(result)
        });
        let Holdings { repositories, unread, mut notices } = holdings;
        match result {
            Err(error) if error.may_pass() && unread == Some(0) => {
                let path = cache.display();
                notices.push(format!("showing {path}, which may be old, since {error}"));
            }
            Ok(()) if self.has_private && !repositories.values().any(|it| it.is_private) => {
                notices.push("the token sees no private repository of this account".into());
            }
            result => result?,
        }
        Ok(History { repositories: repositories.into_values().collect(), notices })
    }

    fn identity(&self) -> String {
        format!("{}/{}", self.api.authority(), self.account).to_ascii_lowercase()
    }

    /// The repositories to read, by the names under which they are kept.
    fn list(&self, client: &mut Client<'_>) -> Result<BTreeMap<String, Listed>, CommitsError> {
        let account = &self.account;
        if client.tidy(account) != *account {
            return Err(CommitsError::Account);
        }
        let mut all: Vec<Listed> =
            match client.list(&format!("/users/{account}/repos?per_page=100")) {
                Err(CommitsError::Refused { status: 404, .. }) => {
                    return Err(CommitsError::NoAccount(self.identity()));
                }
                result => result?,
            };
        if self.has_private {
            // That list is public whoever asks. This one has all that the token can see, of anyone's.
            let seen: Vec<Listed> = client.list("/user/repos?visibility=private&per_page=100")?;
            all.extend(seen.into_iter().filter(|listed| {
                listed.owner.as_ref().is_some_and(|it| it.login.eq_ignore_ascii_case(account))
            }));
        }
        all.retain(|it| (self.has_private || !it.private) && (self.has_forks || !it.fork));
        check_size(all.len(), 0)?;
        Ok(all.into_iter().map(|listed| (client.tidy(&listed.name), listed)).collect())
    }

    fn refresh(
        &self,
        listing: &BTreeMap<String, Listed>,
        holdings: &mut Holdings,
        client: &mut Client<'_>,
        cache: &Path,
    ) -> Result<(), CommitsError> {
        holdings.repositories.retain(|name, kept| {
            listing.get(name).map(|listed| kept.is_private = listed.private).is_some()
        });
        let mut unread = listing.len() - holdings.repositories.len();
        holdings.unread = Some(unread);
        let mut stale = Vec::from_iter(listing.iter().filter(|(name, listed)| {
            let pushed = holdings.repositories.get(*name).and_then(|kept| kept.pushed.as_ref());
            pushed.is_none() || pushed != listed.pushed_at.as_ref()
        }));
        // Under a rate limit, each reading should add something. Forks tend to be the largest.
        stale.sort_by_key(|(name, it)| (holdings.repositories.contains_key(*name), it.fork));

        // Saving at once also tells of a file that cannot be written, before requests are spent.
        let mut saved: Option<Instant> = None;
        for (done, &(name, listed)) in stale.iter().enumerate() {
            if saved.is_none_or(|saved| saved.elapsed() > SAVE_EVERY) {
                self.save(holdings, cache)?;
                saved = Some(Instant::now());
            }
            client.watcher.reading(name, done, stale.len());
            let replaced = match listed.read(&self.account, client) {
                Err(error @ CommitsError::Refused { status, .. }) if WITHHELD.contains(&status) => {
                    holdings.notices.push(format!("left out {name}: {error}"));
                    holdings.repositories.remove(name)
                }
                result => holdings.repositories.insert(name.clone(), result?),
            };
            unread -= usize::from(replaced.is_none());
            holdings.unread = Some(unread);
            check_size(0, holdings.repositories.values().map(Repository::commit_count).sum())?;
        }
        Ok(())
    }

    fn save(&self, holdings: &Holdings, cache: &Path) -> Result<(), CommitsError> {
        let repositories = Vec::from_iter(holdings.repositories.values().cloned());
        Cache::new(Some(self.identity()), holdings.unread.unwrap_or(0), &repositories).write(cache)
    }
}
