from django.contrib.auth.views import LogoutView
from django.urls import path

from companion.accounts.views import account, entering, people, resetting, site, two_factor

urlpatterns = [
    path("sign-in", entering.SignIn.as_view(), name="sign_in"),
    path("sign-out", LogoutView.as_view(), name="sign_out"),
    path("sign-up", entering.sign_up, name="sign_up"),
    path("join/<slug:secret>", entering.join, name="join"),
    path("reset", resetting.AskForReset.as_view(), name="password_reset"),
    path("reset/<uidb64>/<token>", resetting.Reset.as_view(), name="password_reset_confirm"),
    path("account/two-factor", two_factor.two_factor, name="two_factor"),
    path("account", account.account, name="account"),
    path("account/password", account.change_password, name="change_password"),
    path("account/tokens", account.tokens, name="tokens"),
    path("account/tokens/<int:token_id>/revoke", account.revoke_token, name="revoke_token"),
    path("manage/settings", site.site_settings, name="site_settings"),
    path("manage/people", people.people, name="people"),
    path("manage/invitations/<int:invitation_id>/withdraw", people.withdraw_invitation, name="withdraw_invitation"),
    path("manage/open-sign-up", people.set_open_sign_up, name="set_open_sign_up"),
]
