//! A server on loopback that answers as GitHub's REST API is documented to.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex, MutexGuard},
    thread,
};

use serde_json::{Value, json};

pub const TOKEN: &str = "made_up_5ecret_0f_the_tests";

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub target: String,
    pub headers: BTreeMap<String, String>,
}

/// With the status 0, the server hangs up.
#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: String,
    body: Value,
}

impl Reply {
    pub fn new(status: u16, body: Value) -> Self {
        Self { status, headers: String::new(), body }
    }

    pub fn saying(status: u16, message: &str) -> Self {
        Self::new(status, json!({ "message": message }))
    }

    pub fn with(self, name: &str, value: impl ToString) -> Self {
        Self { headers: format!("{}{name}: {}\r\n", self.headers, value.to_string()), ..self }
    }
}

/// A commit's id is its index, and commit 0 is made on 1 January 2020, each next a day later.
#[derive(Clone, Default)]
pub struct Repo {
    pub name: String,
    pub owner: &'static str,
    pub is_private: bool,
    pub is_fork: bool,
    pub commits: Vec<(String, Vec<usize>)>,
    pub branches: BTreeMap<String, usize>,
}

impl Repo {
    /// So many commits in a line, on `main`.
    pub fn line(name: &str, count: usize) -> Self {
        let commit = |id: usize| (format!("c{id}\n\nWhy."), Vec::from_iter(id.checked_sub(1)));
        Self {
            name: name.into(),
            owner: "Observatory",
            commits: (0..count).map(commit).collect(),
            branches: count.checked_sub(1).map(|tip| ("main".into(), tip)).into_iter().collect(),
            ..Self::default()
        }
    }

    fn listed(&self) -> Value {
        json!({
            "name": self.name, "owner": { "login": self.owner }, "default_branch": "main",
            "private": self.is_private, "fork": self.is_fork, "pushed_at": date(self.commits.len()),
        })
    }

    fn ancestors(&self, tip: usize) -> Vec<Value> {
        let (mut found, mut waiting) = (BTreeSet::new(), vec![tip]);
        while let Some(id) = waiting.pop() {
            if found.insert(id) {
                waiting.extend(&self.commits[id].1);
            }
        }
        let entry = |id: usize| {
            let (message, parents) = &self.commits[id];
            let author =
                json!({ "name": "author", "email": "author@example.com", "date": date(id) });
            json!({
                "sha": sha(id), "author": null,
                "commit": { "message": message, "author": author, "committer": null },
                "parents": Vec::from_iter(parents.iter().map(|&id| json!({ "sha": sha(id) }))),
            })
        };
        found.into_iter().rev().map(entry).collect()
    }
}

fn sha(id: usize) -> String {
    format!("{id:040}")
}

fn date(day: usize) -> String {
    format!("{}-{:02}-{:02}T00:00:00Z", 2020 + day / 336, 1 + day / 28 % 12, 1 + day % 28)
}

type Meddler = Box<dyn FnMut(&Request, Reply) -> Reply + Send>;

pub struct State {
    pub repos: Vec<Repo>,
    pub requests: Vec<Request>,
    meddler: Meddler,
}

pub struct Mock {
    pub address: String,
    state: Arc<Mutex<State>>,
}

impl Mock {
    pub fn new(repos: impl Into<Vec<Repo>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        let meddler = Box::new(|_: &Request, reply| reply);
        let state = Arc::new(Mutex::new(State { repos: repos.into(), requests: vec![], meddler }));
        let server = Self { address: address.clone(), state: state.clone() };
        thread::spawn(move || listener.incoming().flatten().for_each(|it| server.serve(it)));
        Self { address, state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Forgets the requests so far, and lets `meddler` change each reply from now on.
    pub fn meddle(&self, meddler: impl FnMut(&Request, Reply) -> Reply + Send + 'static) {
        let mut state = self.state();
        (state.requests, state.meddler) = (Vec::new(), Box::new(meddler));
    }

    fn serve(&self, mut stream: TcpStream) {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let lines = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        let [method, target, _] = Vec::from_iter(lines[0].split(' ').map(String::from))[..]
            .first_chunk()
            .unwrap()
            .clone();
        let headers = lines.iter().filter_map(|line| line.split_once(": "));
        let headers = headers.map(|(name, value)| (name.to_lowercase(), value.into())).collect();
        let (request, mut state) = (Request { method, target, headers }, self.state());
        let reply = self.answer(&state.repos, &request);
        let Reply { status, headers, body } = (state.meddler)(&request, reply);
        state.requests.push(request);
        if status > 0 {
            let body = if status == 204 { String::new() } else { body.to_string() };
            let length = format!("content-length: {}\r\nconnection: close", body.len());
            let reply = format!("HTTP/1.1 {status} Mock\r\n{headers}{length}\r\n\r\n{body}");
            stream.write_all(reply.as_bytes()).unwrap();
        }
    }

    fn answer(&self, repos: &[Repo], request: &Request) -> Reply {
        let (path, query) = request.target.split_once('?').unwrap_or((&request.target, ""));
        let query = BTreeMap::from_iter(query.split('&').filter_map(|pair| pair.split_once('=')));
        let number = |name| query.get(name).map(|value| value.parse::<usize>().unwrap());
        let is_known = match request.headers.get("authorization") {
            Some(given) if *given != format!("Bearer {TOKEN}") => {
                return Reply::saying(401, "Bad credentials");
            }
            given => given.is_some(),
        };
        let named = |name| repos.iter().find(|it| it.name == name && (is_known || !it.is_private));
        let listing = |is_private| repos.iter().filter(move |it| it.is_private == is_private);
        let items = match Vec::from_iter(path.split('/').skip(1))[..] {
            _ if !request.headers.contains_key("user-agent") => return Reply::saying(403, "Who?"),
            ["users", "observatory", "repos"] => listing(false).map(Repo::listed).collect(),
            ["user", "repos"] if is_known => listing(true).map(Repo::listed).collect(),
            ["repos", "observatory", name, "branches"] if let Some(repo) = named(name) => {
                let branch = |(name, &id)| json!({ "name": name, "commit": { "sha": sha(id) } });
                repo.branches.iter().map(branch).collect()
            }
            ["repos", "observatory", name, "commits"] if let Some(repo) = named(name) => {
                repo.ancestors(number("sha").unwrap())
            }
            _ => return Reply::saying(404, "Not Found"),
        };

        // The page's number is under another name, so that only following the links finds it.
        let (size, page) =
            (number("per_page").unwrap_or(30).min(100), number("after").unwrap_or(0));
        let first = request.target.split("&after").next().unwrap();
        let link = |page, name| format!("<{}{first}&after={page}>; rel=\"{name}\"", self.address);
        let last = items.len().saturating_sub(1) / size;
        let mut links = Vec::from_iter(page.checked_sub(1).map(|page| link(page, "prev")));
        links
            .extend((page < last).then(|| [link(page + 1, "next"), link(last, "last")].join(", ")));
        let reply = Reply::new(200, items.into_iter().skip(page * size).take(size).collect());
        if links.is_empty() { reply } else { reply.with("Link", links.join(", ")) }
    }
}
