"""Users and groups, registered as Unfold's manual says."""

from django.contrib import admin
from django.contrib.auth.admin import GroupAdmin, UserAdmin
from django.contrib.auth.models import Group, User
from django.urls import path
from unfold import forms
from unfold.admin import ModelAdmin

admin.site.unregister([User, Group])


@admin.register(User)
class Users(UserAdmin, ModelAdmin):
    form = forms.UserChangeForm
    add_form = forms.UserCreationForm
    change_password_form = forms.AdminPasswordChangeForm
    list_per_page = 20


@admin.register(Group)
class Groups(GroupAdmin, ModelAdmin):
    pass


urlpatterns = [path("admin/", admin.site.urls)]
