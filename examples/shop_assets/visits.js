// Served from /private/, which robots.txt disallows.
localStorage.visits = Number(localStorage.visits ?? 0) + 1;
