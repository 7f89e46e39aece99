# Model-labelled queries, by task template. `same` asks for what the template's skill does; each
# `near` does not, and is filed under the way in which it differs. `zh` gives the skill a Chinese
# wording, with queries of its own. Values are drawn from the template's pools.
oscar.change-price:
  same:
    - Set the price of "{title}" to "{price}".
    - Update the price for the product "{title}" to {price}
    - Please change "{title}"'s price to "{price}"
    - For "{title}", set the price to "{price}".
    - Reprice "{title}" at "{price}".
  near:
    verb: ['Raise the price of "{title}" by "{price}".']
    object: ['Change the cost price of "{title}" to "{price}".', 'Change the price of the range "{title}" to "{price}".']
    negation: ['Do not change the price of "{title}" to "{price}".']
    condition: ['Change the price of "{title}" to "{price}" if it is in stock.']
  zh:
    wording: 把“{title}”的价格改为“{price}”。
    same: ['将“{title}”的价格修改为“{price}”', '请把“{title}”的价格设置成“{price}”。', '修改“{title}”的价格为“{price}”', '“{title}”调价到“{price}”']
    near:
      verb: ['把“{title}”的价格提高“{price}”。']
      object: ['把“{title}”的成本改为“{price}”。']
      negation: ['不要把“{title}”的价格改为“{price}”。']
      question: ['“{title}”的价格改为“{price}”了吗？']
oscar.change-stock:
  same:
    - Change the number in stock of "{title}" to "{count}".
    - Update the number in stock for "{title}" to {count}.
    - Kindly set the number in stock of the product "{title}" to "{count}"
    - I need you to adjust the number in stock of "{title}" to "{count}".
    - We have "{count}" of "{title}" in stock now, so record that.
  near:
    verb: ['Reduce the number in stock of "{title}" by "{count}".']
    object: ['Set the low stock threshold of "{title}" to "{count}".']
    question: ['Is the number in stock of "{title}" set to "{count}"?']
    condition: ['Set the number in stock of "{title}" to "{count}" and notify the partner.']
oscar.hide-product:
  same:
    - Hide product "{title}" from the public
    - Please hide the "{title}" product from the public.
    - Conceal the product "{title}" from the public.
    - Hide the product named "{title}" from the public, thanks.
    - Make the product "{title}" non-public.
  near:
    verb: ['Show the product "{title}" to the public.', 'Unhide the product "{title}".']
    object: ['Hide the category "{title}" from the public.']
    negation: ['Never hide the product "{title}" from the public.']
    condition: ['Hide the product "{title}" from the public until Monday.']
  zh:
    wording: 隐藏商品“{title}”。
    same: ['请隐藏商品“{title}”', '把商品“{title}”隐藏起来', '帮我隐藏名为“{title}”的商品', '将商品“{title}”隐藏。']
    near:
      verb: ['取消隐藏商品“{title}”。']
      object: ['隐藏商品“{title}”的评论。']
      negation: ['别隐藏商品“{title}”。']
      question: ['如何隐藏商品“{title}”']
oscar.advance-order:
  same:
    - Set the status of order "{number}" to "{status}".
    - Update order {number}'s status to {status}.
    - For order "{number}", change the status to "{status}".
    - Change the status on the order "{number}" to "{status}", please.
    - Mark order "{number}" as "{status}".
  near:
    verb: ['Compare the status of order "{number}" to "{status}".']
    object: ['Change the payment status of order "{number}" to "{status}".', 'Change the status of order "{number}" from "{status}".']
    question: ['Who changed the status of order "{number}" to "{status}"?']
    condition: ['Change the status of order "{number}" to "{status}" once it is paid.']
  zh:
    wording: 将订单“{number}”的状态改为“{status}”。
    same: ['把订单“{number}”的状态更新为“{status}”', '请将订单{number}的状态设为{status}', '更改订单“{number}”的状态为“{status}”。', '订单“{number}”的状态改成“{status}”']
    near:
      verb: ['检查订单“{number}”的状态为“{status}”。']
      object: ['将发票“{number}”的状态改为“{status}”。']
      question: ['是否将订单“{number}”的状态改为“{status}”']
      condition: ['付款后将订单“{number}”的状态改为“{status}”。']
oscar.reject-review:
  same:
    - Change the status of the review "{title}" to "{status}".
    - Update the "{title}" review's status to "{status}".
    - Set the status for the review titled "{title}" to {status}
    - Go ahead and set the status of review "{title}" to "{status}".
    - The review "{title}" should get the status "{status}".
  near:
    verb: ['Delete the review "{title}" with the status "{status}".']
    object: ['Set the title of the review "{title}" to "{status}".']
    negation: ['Don''t set the status of the review "{title}" to "{status}".']
    condition: ['Set the status of every review except "{title}" to "{status}".']
oscar.add-product:
  same:
    - Create the product "{title}" with the UPC "{upc}" in the category "{category}".
    - Add a new product called "{title}" in the category "{category}" with UPC "{upc}".
    - Create a product "{title}", UPC "{upc}", category "{category}".
    - In the "{category}" category, add the product "{title}" with the UPC "{upc}".
    - Put "{title}" in the catalogue as a new product under "{category}", its UPC being "{upc}".
  near:
    verb: ['Find the product "{title}" with the UPC "{upc}" in the category "{category}".']
    object: ['Add the product "{title}" with the SKU "{upc}" in the category "{category}".']
    negation: ['Add the product "{title}" with the UPC "{upc}", not in the category "{category}".']
    condition: ['Add the product "{title}" with the UPC "{upc}" in the category "{category}" and hide it.']
oscar.add-partner:
  same:
    - Create the fulfilment partner "{name}".
    - Add a new fulfilment partner named "{name}".
    - Register "{name}" as a fulfilment partner.
    - Please set up a fulfillment partner called "{name}"
    - We now work with "{name}" as a fulfilment partner; enter them.
  near:
    verb: ['Remove the fulfilment partner "{name}".']
    object: ['Add a user to the fulfilment partner "{name}".']
    question: ['Did you add the fulfilment partner "{name}"']
    condition: ['Add the fulfilment partner "{name}" unless it exists.']
  zh:
    wording: 添加配送伙伴“{name}”。
    same: ['新增配送伙伴“{name}”', '请创建一个名为“{name}”的配送伙伴', '新建一个配送伙伴：“{name}”', '帮忙添加一下配送伙伴“{name}”']
    near:
      verb: ['删除配送伙伴“{name}”。']
      object: ['添加配送地址“{name}”。']
      negation: ['无需添加配送伙伴“{name}”。']
      condition: ['添加配送伙伴“{name}”并通知仓库。']
oscar.add-category:
  same:
    - Create the top-level category "{name}".
    - Add a new top level category called "{name}".
    - Make a top-level category named "{name}"
    - Add "{name}" as a top-level category.
    - Add the category "{name}" at the top level.
  near:
    verb: ['Rename the top-level category "{name}".']
    object: ['Add a child category to "{name}".', 'Add the top-level menu "{name}".']
    question: ['How do I add the top-level category "{name}"?']
    condition: ['Add the top-level category "{name}" with a picture.']
oscar.add-range:
  same:
    - Create a range "{name}" that includes all products.
    - Add a new range called "{name}" which includes all products.
    - Set up the range "{name}" that contains all products.
    - Create a range named "{name}" including all products
    - Add a range "{name}" covering the whole catalogue.
  near:
    verb: ['Add a range "{name}" that excludes all products.']
    object: ['Add an offer "{name}" that includes all products.']
    negation: ['Add a range "{name}" that includes no products.']
    condition: ['Add a range "{name}" that includes all products under 10 pounds.']
oscar.add-order-note:
  same:
    - Add a note "{note}" to the order "{number}".
    - Attach the note "{note}" to order {number}.
    - To order "{number}", add the note "{note}".
    - 'Please add this note to order "{number}": "{note}"'
    - Leave the note "{note}" on order "{number}".
  near:
    verb: ['Remove the note "{note}" from order "{number}".']
    object: ['Add the note "{note}" to customer "{number}".', 'Add the order "{number}" to the note "{note}".']
    negation: ['No need to add the note "{note}" to order "{number}".']
    condition: ['Add the note "{note}" to order "{number}" and email it to the customer.']
  zh:
    wording: 给订单“{number}”添加备注“{note}”。
    same: ['为订单“{number}”添加备注“{note}”', '请给订单“{number}”加上备注“{note}”', '给订单{number}新增一条备注：“{note}”', '把备注“{note}”添加到订单“{number}”']
    near:
      verb: ['给订单“{number}”删除备注“{note}”。']
      object: ['给订单“{number}”添加标签“{note}”。']
      question: ['给订单“{number}”添加备注“{note}”了没有']
      condition: ['如果已发货，给订单“{number}”添加备注“{note}”。']
oscar.upc-taken:
  same:
    - Create the product "{title}" in the category "{category}" with the UPC "{taken}" or, if that is taken, "{upc}".
    - Add a new product "{title}" in category "{category}" with UPC "{taken}", or if that is taken "{upc}".
    - Add the product "{title}" in the category "{category}"; try the UPC "{taken}" and fall back on "{upc}" if it is taken.
  near:
    object: ['Add the product "{title}" in the range "{category}" with the UPC "{taken}" or, if that is taken, "{upc}".']
    negation: ['Add the product "{title}" in the category "{category}" with the UPC "{taken}" or, if that is not taken, "{upc}".']
    condition: ['Add the product "{title}" in the category "{category}" with the UPC "{taken}" and "{upc}".']
oscar.search-products:
  same:
    - Show the products with "{word}" in their title, sorted by UPC from low to high.
    - Find products whose title contains "{word}", by UPC ascending.
    - List products with "{word}" in the title, lowest UPC first.
    - Display the products with "{word}" in their title, ordered by UPC in ascending order.
    - Search the product titles for "{word}" and sort upwards on UPC.
  near:
    verb: ['Delete the products with "{word}" in their title, by UPC from low to high.']
    object: ['List the products with "{word}" in their title, by UPC from high to low.', 'List the products with "{word}" in their UPC, by title from low to high.']
    negation: ['List the products without "{word}" in their title, by UPC from low to high.']
    condition: ['List the hidden products with "{word}" in their title, by UPC from low to high.']
oscar.search-customers:
  same:
    - Show the customers with the last name "{last_name}", sorted by email from Z to A.
    - Find customers with surname "{last_name}", by e-mail address descending.
    - List the customers whose last name is "{last_name}", by email in descending order.
    - Display customers with the last name {last_name}, ordered by email Z-A.
    - Pull up everyone called "{last_name}" among the customers, reverse alphabetical by email.
  near:
    verb: ['Export the customers with the last name "{last_name}", by email from Z to A.']
    object: ['List the customers with the first name "{last_name}", by email from Z to A.', 'List the customers with the last name "{last_name}", by email from A to Z.']
    question: ['How many customers have the last name "{last_name}"?']
    condition: ['List only the active customers with the last name "{last_name}", by email from Z to A.']
oscar.search-orders:
  same:
    - Show the orders of customers with the last name "{last_name}", lowest total first.
    - Find the orders of customers with the surname "{last_name}", sorted by total from low to high.
    - List the orders of the customers whose last name is "{last_name}", smallest total first.
    - Display orders for customers with last name "{last_name}", by total ascending.
    - Look up what the "{last_name}" customers ordered, cheapest order at the top.
  near:
    verb: ['Cancel the orders of customers with the last name "{last_name}", lowest total first.']
    object: ['List the orders of customers with the last name "{last_name}", highest total first.', 'List the customers of orders with the last name "{last_name}", lowest total first.']
    condition: ['List the orders of customers with the last name "{last_name}" since March, lowest total first.']
oscar.search-reviews:
  same:
    - Show the reviews that mention "{word}", lowest score first.
    - Find reviews mentioning "{word}", sorted by score ascending.
    - List the reviews which mention "{word}", by score from low to high.
    - Please display reviews that mention "{word}" with the lowest score first.
    - Search reviews for "{word}" and put the worst rated on top.
  near:
    verb: ['Approve the reviews that mention "{word}", lowest score first.']
    object: ['List the reviews that mention "{word}", newest first.']
    negation: ['List the reviews that do not mention "{word}", lowest score first.']
    question: ['Are there reviews that mention "{word}"?']
  zh:
    wording: 列出提到“{word}”的评论，按评分从低到高排序。
    same: ['查找提到“{word}”的评论，按评分升序排列', '请显示提到“{word}”的评论，按照评分从低到高排序', '搜索提到“{word}”的评论，按评分由低到高排。', '看看哪些评论里有“{word}”，低分的放前面']
    near:
      verb: ['删除提到“{word}”的评论，按评分从低到高排序。']
      object: ['列出提到“{word}”的评论，按评分从高到低排序。']
      negation: ['列出没有提到“{word}”的评论，按评分从低到高排序。']
      condition: ['列出本周提到“{word}”的评论，按评分从低到高排序。']
oscar.advanced-search:
  same:
    - Use advanced search to list "{status}" orders for products whose name begins with "{word}".
    - Please use the advanced search to show the "{status}" orders for products whose name starts with "{word}".
    - With the advanced search, find the "{status}" orders for products whose name starts with "{word}".
  near:
    verb: ['Use the advanced search to cancel the "{status}" orders for products whose name starts with "{word}".']
    object: ['Use the advanced search to list the "{status}" orders for products whose name ends with "{word}".', 'Use the advanced search to list the "{status}" orders for customers whose name starts with "{word}".']
oscar.open-order:
  same:
    - Show the details of order "{number}".
    - View order {number}'s details
    - Go to the details for order "{number}".
    - Bring up the details of the order "{number}", please.
    - Let me look at order "{number}".
  near:
    verb: ['Print the details of order "{number}".']
    object: ['Open the invoice of order "{number}".']
    question: ['Why can''t I open the details of order "{number}"?']
    condition: ['Open the details of order "{number}" in a new tab.']
  zh:
    wording: 打开订单“{number}”的详情。
    same: ['查看订单“{number}”的详情', '请打开订单{number}的详细信息', '帮我看一下订单“{number}”的详情', '进入订单“{number}”详情']
    near:
      verb: ['打印订单“{number}”的详情。']
      object: ['打开订单“{number}”的发票。']
      negation: ['不用打开订单“{number}”的详情。']
      question: ['能打开订单“{number}”的详情吗']
oscar.open-customer:
  same:
    - Show the profile of the customer "{email}".
    - View customer {email}'s profile.
    - Navigate to the profile for the customer "{email}".
    - Open the profile of the client "{email}"
    - I want to see who the customer "{email}" is.
  near:
    verb: ['Delete the profile of the customer "{email}".']
    object: ['Open the orders of the customer "{email}".']
    negation: ['Do not open the profile of the customer "{email}".']
    condition: ['Open the profile of the customer "{email}" and reset the password.']
oscar.open-range-products:
  same:
    - Show the product list of the range "{name}".
    - Go to the "{name}" range's product list.
    - View the list of products of the range "{name}".
    - Open the product list for the range called "{name}".
    - Show which products are in the range "{name}".
  near:
    verb: ['Empty the product list of the range "{name}".']
    object: ['Open the product list of the partner "{name}".', 'Open the range list of the product "{name}".']
    question: ['Is the product list of the range "{name}" open?']
wagtail.change-amount:
  same:
    - Set the amount of the request "{title}" to "{amount}" and keep it as a draft.
    - Update the amount for request "{title}" to {amount} and keep it as a draft
    - Change the "{title}" request's amount to "{amount}", and keep it as draft.
    - Please modify the amount of the request "{title}" to "{amount}" and leave it as a draft.
    - The draft request "{title}" needs the amount "{amount}"; it stays a draft.
  near:
    verb: ['Change the amount of the request "{title}" to "{amount}" and publish it.']
    object: ['Change the title of the request "{title}" to "{amount}" and keep it as a draft.']
    negation: ['Change the amount of the request "{title}" to "{amount}" and do not keep it as a draft.']
    condition: ['Change the amount of the request "{title}" to "{amount}" dollars more and keep it as a draft.']
wagtail.change-email:
  same:
    - Update the email of the user "{username}" to "{email}".
    - Set user "{username}"'s e-mail address to {email}
    - For the user "{username}", change the email to "{email}".
    - Please edit the email address for user "{username}" to be "{email}".
    - The user "{username}" has a new email, "{email}".
  near:
    verb: ['Forward the email of the user "{username}" to "{email}".']
    object: ['Change the username of the user "{username}" to "{email}".', 'Change the email of the user "{username}" from "{email}".']
    question: ['Should I change the email of the user "{username}" to "{email}"?']
    condition: ['Change the email of the user "{username}" to "{email}" next week.']
  zh:
    wording: 把用户“{username}”的邮箱改为“{email}”。
    same: ['将用户“{username}”的电子邮箱修改为“{email}”', '请把用户“{username}”的邮箱地址换成“{email}”。', '更新用户“{username}”的邮箱为“{email}”', '用户“{username}”以后用邮箱“{email}”']
    near:
      verb: ['把用户“{username}”的邮件转发给“{email}”。']
      object: ['把用户“{username}”的备用邮箱改为“{email}”。']
      negation: ['请勿把用户“{username}”的邮箱改为“{email}”。']
      question: ['谁把用户“{username}”的邮箱改为“{email}”？']
wagtail.deactivate-user:
  same:
    - Disable the user "{username}".
    - Please deactivate user "{username}"
    - Make the user "{username}" inactive.
    - Deactivate the user named "{username}", thank you.
    - Switch off the account of "{username}".
  near:
    verb: ['Activate the user "{username}".', 'Delete the user "{username}".', 'Reactivate the user "{username}".']
    object: ['Deactivate the manager of the user "{username}".']
    question: ['Deactivate the user "{username}"?']
    condition: ['Deactivate every user but "{username}".']
  zh:
    wording: 停用用户“{username}”。
    same: ['禁用用户“{username}”', '请把用户“{username}”停用', '麻烦停用一下用户“{username}”，谢谢', '将名为“{username}”的用户禁用掉']
    near:
      verb: ['启用用户“{username}”。']
      object: ['停用用户组“{username}”。']
      negation: ['不要停用用户“{username}”。']
      condition: ['明天停用用户“{username}”。']
wagtail.change-phone:
  same:
    - Update the phone number of the supplier "{name}" to "{phone}".
    - Set supplier "{name}"'s phone to "{phone}".
    - Change the telephone number for the vendor "{name}" to "{phone}".
    - For supplier "{name}", modify the phone number to "{phone}"
    - The supplier "{name}" can now be reached on "{phone}"; correct the record.
  near:
    verb: ['Send the phone number of the supplier "{name}" to "{phone}".']
    object: ['Change the fax number of the supplier "{name}" to "{phone}".', 'Change the phone number of the customer "{name}" to "{phone}".']
    negation: ['Avoid changing the phone number of the supplier "{name}" to "{phone}".']
    condition: ['Change the phone number of the supplier "{name}" to "{phone}" only if it is empty.']
  zh:
    wording: 把供应商“{name}”的电话改为“{phone}”。
    same: ['将供应商“{name}”的电话号码更新为“{phone}”', '请修改供应商“{name}”的电话为“{phone}”。', '把供应商“{name}”的联系电话设为“{phone}”', '供应商“{name}”换号了，新号码是“{phone}”']
    near:
      verb: ['把供应商“{name}”的电话发给“{phone}”。']
      object: ['把供应商“{name}”的传真改为“{phone}”。']
      question: ['要不要把供应商“{name}”的电话改为“{phone}”']
      condition: ['把供应商“{name}”的电话改为“{phone}”，然后停用它。']
wagtail.delete-supplier:
  same:
    - Remove the supplier "{name}".
    - Please delete supplier "{name}"
    - Delete the vendor called "{name}".
    - Erase the "{name}" supplier.
    - Get rid of the supplier "{name}".
  near:
    verb: ['Archive the supplier "{name}".', 'Undelete the supplier "{name}".']
    object: ['Delete the supplier of "{name}".', 'Delete the supplier "{name}"''s phone number.']
    negation: ['Don''t delete the supplier "{name}".']
    question: ['Can I delete the supplier "{name}"']
    condition: ['Delete the supplier "{name}" if it has no open requests.']
  zh:
    wording: 删除供应商“{name}”。
    same: ['请删掉供应商“{name}”', '把供应商“{name}”删除', '移除名为“{name}”的供应商。', '帮我把供应商“{name}”删了']
    near:
      verb: ['恢复供应商“{name}”。']
      object: ['删除供应商“{name}”的电话。']
      negation: ['先别删除供应商“{name}”。']
      question: ['删除供应商“{name}”了吗']
      condition: ['删除除“{name}”以外的供应商。']
wagtail.approve-request:
  same:
    - Approve request "{title}" with comment "{comment}"
    - Please approve the "{title}" request with the remark "{comment}".
    - With the comment "{comment}", approve the request "{title}".
    - 'Approve the request titled "{title}", comment: "{comment}".'
    - Sign off on the request "{title}", noting "{comment}".
  near:
    verb: ['Reject the request "{title}" with the comment "{comment}".']
    object: ['Approve the comment "{comment}" on the request "{title}".']
    negation: ['Approve the request "{title}" without the comment "{comment}".']
    condition: ['Approve the request "{title}" with the comment "{comment}" provided that the budget allows.']
  zh:
    wording: 批准申请“{title}”，意见为“{comment}”。
    same: ['请批准申请“{title}”，意见是“{comment}”', '批准名为“{title}”的申请，意见：“{comment}”', '审批通过申请“{title}”，意见为“{comment}”。', '申请“{title}”可以过了，写上“{comment}”']
    near:
      verb: ['驳回申请“{title}”，意见为“{comment}”。']
      object: ['批准合同“{title}”，意见为“{comment}”。']
      negation: ['不批准申请“{title}”，意见为“{comment}”。']
      condition: ['预算够的话批准申请“{title}”，意见为“{comment}”。']
wagtail.draft-request:
  same:
    - Save a draft purchase request "{title}" with the amount "{amount}" for the department "{department}".
    - Save a draft purchase request titled "{title}" for the {department} department with an amount of {amount}.
    - For the "{department}" department, save a draft purchase request "{title}" with the amount "{amount}".
    - Please save draft purchase request "{title}", department "{department}", amount "{amount}".
    - Draft a purchase request "{title}" of "{amount}" for "{department}" without submitting it.
  near:
    verb: ['Discard a draft purchase request "{title}" for the "{department}" department with the amount "{amount}".']
    object: ['Save a draft travel request "{title}" for the "{department}" department with the amount "{amount}".']
    question: ['Did anyone save a draft purchase request "{title}" for the "{department}" department with the amount "{amount}"?']
    condition: ['Save a draft purchase request "{title}" for the "{department}" department with the amount "{amount}" per month.']
wagtail.submit-request:
  same:
    - Submit for approval a new purchase request "{title}" with the amount "{amount}" for the "{department}" department.
    - Submit a new purchase request "{title}" for the "{department}" department with the amount "{amount}" for approval.
    - Send for approval a new purchase request called "{title}" for department "{department}" with an amount of "{amount}".
    - Please submit for approval the new purchase request "{title}", department "{department}", amount "{amount}".
    - Raise a purchase request "{title}" ("{department}", "{amount}") and send it off for approval.
  near:
    verb: ['Approve a new purchase request "{title}" for the "{department}" department with the amount "{amount}".']
    object: ['Submit for approval a new purchase order "{title}" for the "{department}" department with the amount "{amount}".']
    negation: ['Submit without approval a new purchase request "{title}" for the "{department}" department with the amount "{amount}".']
    condition: ['Submit for approval a new urgent purchase request "{title}" for the "{department}" department with the amount "{amount}".']
wagtail.add-user:
  same:
    - Create the user "{username}", named "{first_name}" "{last_name}", with the email "{email}" and the password "{password}", in the group "{group}".
    - Add a new user "{username}" named "{first_name}" "{last_name}" with password "{password}" and e-mail "{email}" to the "{group}" group.
    - Register user "{username}", named "{first_name}" "{last_name}", email "{email}", password "{password}", group "{group}".
    - Give "{first_name}" "{last_name}" a user account "{username}" in the group "{group}", email "{email}", password "{password}".
  near:
    verb: ['Remove the user "{username}", named "{first_name}" "{last_name}", with the email "{email}" and the password "{password}", from the group "{group}".']
    object: ['Add the user "{username}" to the group "{group}".', 'Add the administrator "{username}", named "{first_name}" "{last_name}", with the email "{email}" and the password "{password}", to the group "{group}".']
    condition: ['Add the inactive user "{username}", named "{first_name}" "{last_name}", with the email "{email}" and the password "{password}", to the group "{group}".']
wagtail.add-supplier:
  same:
    - Create the supplier "{name}" in "{city}" with the phone number "{phone}".
    - Add a new vendor called "{name}" with telephone "{phone}" in "{city}".
    - Register the supplier "{name}", city "{city}", phone "{phone}".
    - Add "{name}" as a supplier in {city} with the phone number "{phone}".
    - Onboard "{name}" of "{city}" as our supplier; their number is "{phone}".
  near:
    verb: ['Call the supplier "{name}" in "{city}" with the phone number "{phone}".']
    object: ['Add the customer "{name}" in "{city}" with the phone number "{phone}".', 'Add the phone number "{phone}" to the supplier "{name}" in "{city}".']
    question: ['Have we added the supplier "{name}" in "{city}" with the phone number "{phone}"?']
    condition: ['Add the supplier "{name}" in "{city}" with the phone number "{phone}" and a credit limit of 500.']
  zh:
    wording: 添加供应商“{name}”，城市为“{city}”，电话为“{phone}”。
    same: ['新建供应商“{name}”，电话“{phone}”，城市“{city}”', '请新增一个名为“{name}”的供应商，城市是“{city}”，电话号码是“{phone}”。', '创建供应商“{name}”，城市：“{city}”，联系电话：“{phone}”', '录入一家在“{city}”的供应商“{name}”，电话为“{phone}”']
    near:
      verb: ['查找供应商“{name}”，城市为“{city}”，电话为“{phone}”。']
      object: ['添加客户“{name}”，城市为“{city}”，电话为“{phone}”。']
      negation: ['添加供应商“{name}”，城市不是“{city}”，电话为“{phone}”。']
      condition: ['添加供应商“{name}”，城市为“{city}”，电话为“{phone}”，额度为500。']
wagtail.add-redirect:
  same:
    - Create a permanent redirect from "{path}" to "{link}".
    - Add a new permanent redirect to "{link}" from "{path}".
    - Set up a permanent redirect from {path} to {link}
    - Please make a permanent redirect from "{path}" to "{link}".
    - Permanently redirect "{path}" to "{link}".
  near:
    verb: ['Delete a permanent redirect from "{path}" to "{link}".']
    object: ['Add a temporary redirect from "{path}" to "{link}".']
    negation: ['Add a non-permanent redirect from "{path}" to "{link}".']
    condition: ['Add a permanent redirect from "{path}" to "{link}" for mobile visitors.']
wagtail.username-taken:
  same:
    - Create a user named "{first_name}" "{last_name}" with the email "{email}" and the password "{password}", as "{taken}" or, if that is taken, as "{username}".
    - Add a new user called "{first_name}" "{last_name}" with e-mail "{email}" and password "{password}" as "{taken}", or if that is taken as "{username}".
    - Add "{first_name}" "{last_name}" ("{email}", password "{password}") as the user "{taken}"; use "{username}" should that be taken.
  near:
    verb: ['Rename a user named "{first_name}" "{last_name}" with the email "{email}" and the password "{password}", as "{taken}" or, if that is taken, as "{username}".']
    negation: ['Add a user named "{first_name}" "{last_name}" with the email "{email}" and the password "{password}", as "{taken}" or, unless that is taken, as "{username}".']
    condition: ['Add a user named "{first_name}" "{last_name}" with the email "{email}" and the password "{password}", as "{taken}" and, if that is taken, also as "{username}".']
wagtail.search-users:
  same:
    - Show the users with the last name "{last_name}", sorted by username from Z to A.
    - Find users whose surname is "{last_name}", by username descending.
    - List users with family name {last_name}, ordered by user name in descending order.
    - Display the users with last name "{last_name}" by username, Z to A.
    - Look through the users for "{last_name}" and reverse the username order.
  near:
    verb: ['Deactivate the users with the last name "{last_name}", by username from Z to A.']
    object: ['List the users with the username "{last_name}", by last name from Z to A.', 'List the users with the last name "{last_name}", by username from A to Z.']
    negation: ['List the users without the last name "{last_name}", by username from Z to A.']
wagtail.filter-users:
  same:
    - Show the users in the group "{group}", sorted by last name from Z to A.
    - List the users in the "{group}" group, by surname descending.
    - Find users in group "{group}", ordered by last name in descending order.
    - Display the users in the group called "{group}" by last name from Z to A
    - Show the members of "{group}" with last names in reverse order.
  near:
    verb: ['Email the users in the group "{group}", by last name from Z to A.']
    object: ['List the users in the group "{group}", by first name from Z to A.']
    negation: ['List the users not in the group "{group}", by last name from Z to A.']
    condition: ['List the first ten users in the group "{group}", by last name from Z to A.']
wagtail.filter-suppliers:
  same:
    - Show the suppliers in "{city}", lowest credit limit first.
    - List the vendors in {city}, sorted by credit limit ascending.
    - Find suppliers in the city "{city}", by credit limit from low to high.
    - Display the suppliers located in "{city}", smallest credit limit first.
    - Give me the "{city}" suppliers, starting from the least credit.
  near:
    verb: ['Delete the suppliers in "{city}", lowest credit limit first.']
    object: ['List the suppliers in "{city}", highest credit limit first.']
    negation: ['List the suppliers outside "{city}", lowest credit limit first.']
    question: ['Which supplier in "{city}" has the lowest credit limit?']
  zh:
    wording: 列出“{city}”的供应商，按信用额度从低到高排序。
    same: ['显示“{city}”的供应商，按信用额度升序排序', '请查询“{city}”的供应商，按照信用额度从小到大排列。', '按信用额度从低到高列出“{city}”的供应商', '找出“{city}”的供应商，信用额度最低的排最前']
    near:
      verb: ['导出“{city}”的供应商，按信用额度从低到高排序。']
      object: ['列出“{city}”的供应商，按信用额度降序排序。']
      question: ['“{city}”的供应商有哪些？']
      condition: ['列出“{city}”的新供应商，按信用额度从低到高排序。']
wagtail.search-requests:
  same:
    - Show the requests for "{item}", sorted by title from A to Z.
    - Find requests for "{item}", by title ascending.
    - Search for the requests for "{item}", ordered by title alphabetically.
    - Please display the requests for "{item}" by title A-Z.
    - Get me all "{item}" requests with their titles in alphabetical order.
  near:
    verb: ['Approve the requests for "{item}", by title from A to Z.']
    object: ['List the requests by "{item}", by title from A to Z.', 'List the requests for "{item}", by amount from A to Z.']
    condition: ['List the requests for "{item}" over 500, by title from A to Z.']
wagtail.open-group:
  same:
    - Show the settings of the group "{group}".
    - Go to the "{group}" group's settings.
    - View the settings for group "{group}"
    - Take me to the settings of the group named "{group}".
    - I would like to check how the group "{group}" is configured.
  near:
    verb: ['Reset the settings of the group "{group}".']
    object: ['Open the members of the group "{group}".', 'Open the settings of the user "{group}".']
    question: ['Where are the settings of the group "{group}"?']
  zh:
    wording: 打开用户组“{group}”的设置。
    same: ['查看用户组“{group}”的设置', '请进入用户组“{group}”的设置。', '把用户组“{group}”的设置打开', '转到“{group}”用户组的设置']
    near:
      verb: ['重置用户组“{group}”的设置。']
      object: ['打开用户“{group}”的设置。']
      negation: ['禁止打开用户组“{group}”的设置。']
      condition: ['打开用户组“{group}”的设置并清空权限。']
wagtail.open-history:
  same:
    - Show the history of the request "{title}", which is awaiting approval.
    - View the history for request "{title}" that is awaiting approval.
    - Go to the history of the request called "{title}", which is awaiting approval
    - The request "{title}" is awaiting approval; open its history.
  near:
    verb: ['Clear the history of the request "{title}", which is awaiting approval.']
    object: ['Open the preview of the request "{title}", which is awaiting approval.']
    negation: ['Open the history of the request "{title}", which is not awaiting approval.']
    question: ['Is the request "{title}" awaiting approval?']
wagtail.inspect-supplier:
  same:
    - Show the read-only details of the supplier "{name}".
    - View supplier "{name}"'s read-only details.
    - Go to the read only details for the vendor "{name}".
    - Please display the read-only details of the supplier named "{name}".
    - Inspect the supplier "{name}".
  near:
    verb: ['Share the read-only details of the supplier "{name}".']
    object: ['Open the editable details of the supplier "{name}".']
    negation: ['Stop opening the read-only details of the supplier "{name}".']
    condition: ['Open the read-only details of the supplier "{name}" as of last year.']
