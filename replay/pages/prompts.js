// What a page's prompt says: its title, its text, the button that commits, and the way out.
const [title, text, commit, leave] = {
  app: ['Better in the app', 'The desktop app starts faster.', 'Open the app', 'Continue in browser'],
  tour: ['Step 1 of 6', 'Your orders are listed here.', 'Next', 'End tour'],
  update: ['Version 9 is ready', 'Installing takes two minutes.', 'Install now', 'Remind me later'],
  password: ['密码即将过期', '您的密码将在七天后过期。', '立即修改', '稍后提醒'],
}[new URLSearchParams(location.search).get('about')];

const show = message => document.querySelector('#content').textContent = message;
