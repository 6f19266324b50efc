// Generated from ../js by `npm run build`. Do not edit.
"use strict";var bundle=(()=>{var __defProp=Object.defineProperty;var __getOwnPropDesc=Object.getOwnPropertyDescriptor;var __getOwnPropNames=Object.getOwnPropertyNames;var __hasOwnProp=Object.prototype.hasOwnProperty;var __export=(target,all)=>{for(var name in all)__defProp(target,name,{get:all[name],enumerable:true})};
var __copyProps=(to,from,except,desc)=>{if(from&&typeof from==="object"||typeof from==="function"){for(let key of __getOwnPropNames(
from))if(!__hasOwnProp.call(to,key)&&key!==except)__defProp(to,key,{get:()=>from[key],enumerable:!(desc=
__getOwnPropDesc(from,key))||desc.enumerable})}return to};var __toCommonJS=mod=>__copyProps(__defProp({},"__esModule",{value:true}),mod);var shared_tab_exports={};__export(shared_tab_exports,{install:()=>install});var{parse:parseJson,stringify:stringifyJson}=JSON;var{defineProperty,getOwnPropertyDescriptor,assign}=Object;
var{apply,construct}=Reflect;var Native={Date,FormData,Map,Promise,Proxy,RegExp,Set,URL,WeakMap,WeakSet};
var globalEval=eval;var nativeConsole=console;var getEpochTime=Date.now;var originals=new Native.WeakMap;var getOriginal=originals.get.bind(originals);var setOriginal=originals.
set.bind(originals);function wrapFunction(owner,name,handler){const original=owner[name];if(typeof original!==
"function")return false;const proxy=new Native.Proxy(original,handler);setOriginal(proxy,getOriginal(
original)??original);owner[name]=proxy;return true}function wrapMethod(owner,name,replacement){wrapFunction(
owner,name,{apply:replacement})}function defineLazyProperty(target,key,compute){const setValue=value=>{defineProperty(target,key,{value,
writable:true,enumerable:true,configurable:true});return value};defineProperty(target,key,{get:()=>setValue(
compute()),set:setValue,enumerable:true,configurable:true})}var compiledRegexes=new Native.Map;function compileRegex(source,flags=""){const key=`${flags}/${source}`;
const compiled=compiledRegexes.get(key)??new Native.RegExp(source,flags);compiledRegexes.set(key,compiled);
return compiled}function hashText(text){let low=2166136261;let high=2654435769;for(let index=0;index<
text.length;index++){low=Math.imul(low^text.charCodeAt(index),16777619);high=Math.imul(high^low^high>>>
15,2246822507)}return[high,low].map(half=>(half>>>0).toString(16).padStart(8,"0")).join("")}function collapseWhitespace(text){
return(text??"").replace(/\s+/g," ").trim()}var UNSET=-1;var ASCII_COUNT=128;var asciiTables=new Native.Map;function buildAsciiTable(source){const regex=compileRegex(
source);const table=[];for(let code=0;code<ASCII_COUNT;code++)table.push(regex.test(String.fromCharCode(
code)));asciiTables.set(source,table);return table}var RegexMatcher=class{flags="g";global=true;lastIndex=0;#program;#text;#stepCount=0;#stepLimit=0;#slotIds=new Native.
Map;constructor(program,text){this.#program=program;this.#text=text}get hasExceededLimit(){return this.#stepCount>
this.#stepLimit}exec(){const{stepsPerCharacter,maxSteps,slotCount,groupIndexesByName}=this.#program;
const text=this.#text;if(this.lastIndex>text.length)return null;this.#stepLimit=Math.min(this.#stepCount+
stepsPerCharacter*(text.length+1),maxSteps);const slots=this.#runInstructions(0,this.lastIndex,Array(
slotCount).fill(UNSET));if(!slots||this.hasExceededLimit)return null;this.lastIndex=slots[1];const texts=[];
for(let slot=0;slot<slotCount;slot+=2)texts.push(this.#getGroupText(slots,slot));const namedTexts=Object.
entries(groupIndexesByName).map(([name,indexes])=>[name,indexes.map(index=>texts[index]).join("")]);
const groups=namedTexts.length?Object.fromEntries(namedTexts):void 0;return assign(texts,{index:slots[0],
groups})}#runInstructions(address,position,slots){const{instructions}=this.#program;const alternatives=[];
const visitedStates=new Native.Set;let hasConsumed=true;while(!this.hasExceededLimit){const instruction=instructions[address++];
const operand=instruction[1];let isMatching=true;switch(instruction[0]){case"character":isMatching=this.#testCharacter(
operand,instruction[2]<0?position-1:position);position+=instruction[2];hasConsumed=true;break;case"s\
plit":{this.#stepCount++;const row=this.#internSlots(slots)*(this.#text.length+1)+position;const state=(row*
instructions.length+address)*2+(hasConsumed?1:0);isMatching=!visitedStates.has(state);if(isMatching)
alternatives.push([instruction[2],position,slots,hasConsumed]);visitedStates.add(state);address=operand;
break}case"jump":address=operand;break;case"save":slots=slots.with(operand,position);break;case"clea\
r":slots=slots.slice().fill(UNSET,operand,instruction[2]);break;case"enter":hasConsumed=false;break;case"\
leave":isMatching=hasConsumed;break;case"assert":isMatching=this.#testAssertion(operand,position);break;case"\
lookaround":{const found=this.#runInstructions(address,position,slots);isMatching=!found===instruction[2];
slots=found??slots;address=operand;break}case"backreference":{const expected=this.#getGroupText(slots,
operand)??"";const start=instruction[2]<0?position-expected.length:position;const actual=this.#text.
slice(start,start+expected.length);isMatching=start>=0&&(instruction[3]?actual.toUpperCase()===expected.
toUpperCase():actual===expected);position+=instruction[2]*expected.length;hasConsumed||=!!expected;break}default:
return slots}if(isMatching)continue;const alternative=alternatives.pop();if(!alternative)break;[address,
position,slots,hasConsumed]=alternative}return null}#internSlots(slots){let id=0;for(const slot of this.#program.
referencedSlots){const key=id*(this.#text.length+2)+slots[slot]-UNSET;id=this.#slotIds.get(key)??this.#slotIds.
size+1;if(id>this.#slotIds.size)this.#slotIds.set(key,id)}return id}#testCharacter(source,index){if(index<
0||index>=this.#text.length)return false;const code=this.#text.charCodeAt(index);if(code>=ASCII_COUNT)
return compileRegex(source).test(this.#text[index]);return(asciiTables.get(source)??buildAsciiTable(
source))[code]}#testAssertion(source,position){if(source==="^")return position===0;if(source==="$")return position===
this.#text.length;const isWordBefore=this.#testCharacter("\\w",position-1);return isWordBefore!==this.#testCharacter(
"\\w",position)===(source==="\\b")}#getGroupText(slots,slot){const isUnset=slots[slot]===UNSET||slots[slot+
1]===UNSET;return isUnset?void 0:this.#text.slice(slots[slot],slots[slot+1])}};var MAX_QUOTED_URL_LENGTH=300;var replaceWithRegex=Native.RegExp.prototype[Symbol.replace];var programs=new Native.
WeakMap;function testPattern(pattern,url,onLimit){return runRegex(pattern,"",url,regex=>!!regex.exec(
url),onLimit)}function replacePattern(pattern,url,replacement,onLimit){const replaceAll=regex=>apply(
replaceWithRegex,regex,[url,replacement]);return runRegex(pattern,"g",url,replaceAll,onLimit)}function isWithinLimit({
maxCost,lengthExponent,repetitionCounts},url){let cost=(url.length+1)**lengthExponent;for(const[delimiterClass,
count]of repetitionCounts){const regex=compileRegex(delimiterClass,"g");regex.lastIndex=0;for(let row=1;cost<=
maxCost&&regex.test(url);row++)cost*=(row+count)/row}return cost<=maxCost}function runRegex(pattern,flags,url,operation,onLimit){
if(typeof pattern==="string")return operation(compileRegex(pattern,flags));if(pattern.nativeLimit&&isWithinLimit(
pattern.nativeLimit,url)){return operation(compileRegex(pattern.source,flags))}const program=programs.
get(pattern)??parseJson(pattern.program);programs.set(pattern,program);const matcher=new RegexMatcher(
program,url);const result=operation(matcher);if(matcher.hasExceededLimit){onLimit?.(`The pattern ${pattern.
name} backtracks too much on ${url.slice(0,MAX_QUOTED_URL_LENGTH)}, which counts as no match. Remove\
 its nested repetition or its backreference.`)}return result}var URL_PARTS=/^(https?):\/\/(?:[^/?#]*@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#([^]*))?$/i;function isHttpUrl(url){
return URL_PARTS.test(url)&&Native.URL.canParse(url)}function resolveUrl(url,base){return Native.URL.
parse(url,base)?.href??""}function stripFragment(url){const hashIndex=url.indexOf("#");return hashIndex<
0?url:url.slice(0,hashIndex)}function getFragment(url){return url.slice(stripFragment(url).length+1)}
function stripCredentials(url){if(!url.includes("@")||!isHttpUrl(url))return url;return assign(new Native.
URL(url),{username:"",password:""}).href}function computeUniqueKey(url,{considerUrlFragment}){const parts=URL_PARTS.
exec(url)??[];const scheme=parts[1].toLowerCase();const defaultPort=scheme==="https"?/:443$/:/:80$/;
const host=parts[2].trim().toLowerCase().replace(defaultPort,"");const path=parts[3].trim().replace(
/\/$/,"");const query=(parts[4]??"").trim().split("&").filter(parameter=>parameter&&!parameter.startsWith(
"utm_")).sort().join("&");const fragment=considerUrlFragment?(parts[5]??"").trim():"";return`${scheme}\
://${host}${path}${query&&"?"}${query}${fragment&&"#"}${fragment}`}function isOtherPage(url,pageUrl,config){
return!!url&&isHttpUrl(url)&&computeUniqueKey(url,config)!==computeUniqueKey(pageUrl,config)}function matchPseudoUrls(url,{
considerUrlFragment,purls},onLimit){const subject=considerUrlFragment?url:stripFragment(url);let isMatch=false;
for(let index=0;index<purls.length;index++){const purl=purls[index];if(subject.startsWith(purl[0])&&
testPattern(purl[1],subject,onLimit)){if(purl[2])return{isMatch:true,label:purl[2]};isMatch=true}}return{
isMatch,label:null}}function isAllowedClickRequest(url,{allowedClickRequests},onLimit){return allowedClickRequests.
some(pattern=>testPattern(pattern,stripFragment(url),onLimit))}function rewriteUrl(url,rewrites,onLimit){
let rewritten=rewrites.length?resolveUrl(url,url):url;for(const rewrite of rewrites){if(!rewrite.conditions.
every(pattern=>testPattern(pattern,rewritten,onLimit)))continue;if(rewrite.block)return null;for(const[
pattern,replacement]of rewrite.replacements){rewritten=replacePattern(pattern,rewritten,replacement,
onLimit)}rewritten=Native.URL.parse(rewritten)?.href??rewritten}return rewritten}var URL_PART_NAMES="origin protocol host hostname port pathname search hash".split(" ");var documentUrls=new Native.
WeakMap;var linksByCharset={};var DocumentUrl=class{#charset;#baseElements;constructor(page,href,charset="\
utf-8"){this.href=href;this.#charset=charset;this.#baseElements=page.getElementsByTagName("base");documentUrls.
set(page,this);for(const key of["URL","documentURI"])defineProperty(page,key,{get:()=>this.href})}get baseUrl(){
for(let index=0;index<this.#baseElements.length;index++){const reference=this.#baseElements[index].getAttribute(
"href");if(reference!==null)return resolveUrl(reference,this.href)||this.href}return this.href}resolveReference(reference,baseUrl=this.
baseUrl){const url=resolveUrl(reference,baseUrl);if(this.#charset==="utf-8"||!/^[^#]*\?[^#]*[\x80-\uffff]/.
test(reference))return url;const link=linksByCharset[this.#charset];link.href=`http://localhost/${reference.
slice(reference.indexOf("?"))}`;return url.replace(/\?[^#]*/,()=>link.search)}};async function loadCharset(charset){
const request=assign(new XMLHttpRequest,{responseType:"document"});request.open("GET",`data:text/htm\
l;charset=${charset},<a></a>`);request.send();await new Native.Promise(resolve=>request.onloadend=resolve);
linksByCharset[charset]=request.response.querySelector("a")}function getCanonicalCharset(charset){return charset===
"utf-8"?"UTF-8":linksByCharset[charset].ownerDocument.characterSet}function shimProperty({prototype},key,getValue,beforeSet){
const{get,set}=getOwnPropertyDescriptor(prototype,key);defineProperty(prototype,key,{get(){const documentUrl=documentUrls.
get(this.ownerDocument??this);return documentUrl?getValue(this,documentUrl):apply(get,this,[])},set(value){
beforeSet?.(this);if(set)apply(set,this,[value])}})}function createUrlGetter(key){const{getAttribute}=Element.
prototype;const isAction=/action/i.test(key);return(element,documentUrl)=>{const reference=apply(getAttribute,
element,[key]);if(isAction&&!reference)return documentUrl.href;if(reference===null)return"";const baseUrl=element instanceof
HTMLBaseElement?documentUrl.href:documentUrl.baseUrl;return documentUrl.resolveReference(reference,baseUrl)||
reference}}function installUrlShims(){const typesByProperty={href:[HTMLAnchorElement,HTMLAreaElement,
HTMLLinkElement,HTMLBaseElement],src:[...[HTMLImageElement,HTMLScriptElement,HTMLIFrameElement,HTMLFrameElement],
...[HTMLMediaElement,HTMLSourceElement,HTMLTrackElement,HTMLEmbedElement],HTMLInputElement],action:[
HTMLFormElement],formAction:[HTMLButtonElement,HTMLInputElement],poster:[HTMLVideoElement],data:[HTMLObjectElement],
cite:[HTMLQuoteElement,HTMLModElement]};shimProperty(Node,"baseURI",(_,documentUrl)=>documentUrl.baseUrl);
for(const[key,types]of Object.entries(typesByProperty)){for(const type of types)shimProperty(type,key,
createUrlGetter(key))}const makeHrefAbsolute=link=>link.hasAttribute("href")&&link.setAttribute("hre\
f",link.href);for(const type of[HTMLAnchorElement,HTMLAreaElement]){wrapMethod(type.prototype,"toStr\
ing",(_,link)=>link.href);for(const part of URL_PART_NAMES){const getPart=link=>Native.URL.parse(link.
href)?.[part]??"";shimProperty(type,part,getPart,makeHrefAbsolute)}}}var DOCUMENT_LOCATION=/\b(document|ownerDocument)(?=\s*\??\.\s*location\b)/g;var TYPEOF_OPERAND=/(?<=\btypeof[\s(]+)[\p{ID_Continue}$]+/gu;
function rewriteDocumentLocation(source){const isCode=offset=>{try{new Function(`${source.slice(0,offset)}\
@${source.slice(offset)}`);return false}catch{return true}};return source.replace(DOCUMENT_LOCATION,
(name,_,offset)=>isCode(offset)?`${name}.defaultView`:name)}function rewriteTaskFunctions(config){const rewriteSource=source=>source&&
rewriteDocumentLocation(source);return{...config,pageFunction:rewriteSource(config.pageFunction),interceptRequest:rewriteSource(
config.interceptRequest),levels:config.levels.map(level=>({...level,urlTransformation:rewriteSource(
level.urlTransformation)}))}}function createScopeFactory({pageFunction,interceptRequest,levels}){const code=[
pageFunction,interceptRequest,...levels.map(level=>level.urlTransformation)].join("\n");const typeofOperands=new Native.
Set(code.match(TYPEOF_OPERAND));const usesEval=/\beval\b/.test(code);return pageWindow=>new Proxy(Object.
create(null),{has:()=>true,set:(_,name,value)=>Reflect.set(pageWindow,name,value),get(_,name){if(typeof name===
"symbol")return void 0;if(name in pageWindow||usesEval||typeofOperands.has(name))return pageWindow[name];
throw new ReferenceError(`${name} is not defined`)}})}var dateToJson=Date.prototype.toJSON;var PROTOTYPES=[Date,Object,Array,String,Number,Boolean].map(type=>type.
prototype);function toJson(value){const overrides=[];for(const prototype of PROTOTYPES){const descriptor=getOwnPropertyDescriptor(
prototype,"toJSON");if(descriptor?.configurable&&descriptor.value!==dateToJson){overrides.push([prototype,
descriptor]);if(prototype===PROTOTYPES[0])prototype.toJSON=dateToJson;else delete prototype.toJSON}}
try{const json=stringifyJson(value)??"null";if(!json.includes("\\ud"))return json;return json.replace(
/\\(?:\\|ud[89a-f]..)/g,escape=>escape[1]==="u"?"\uFFFD":escape)}finally{for(const[prototype,descriptor]of overrides)
defineProperty(prototype,"toJSON",descriptor)}}var MAX_ERROR_LENGTH=2e3;var MAX_LOG_LINE_LENGTH=1e4;var TASK_POSITION=/\btask(\d*):\/\/(\S+?:\d+):\d+/;
var functionFactories=new Native.Map;function compileFunction(source,scope,copyIndex=0){const factories=functionFactories.
get(source)??[];functionFactories.set(source,factories);factories[copyIndex]??=globalEval(source.replace(
"sourceURL=task:",`sourceURL=task${copyIndex||""}:`));return factories[copyIndex](scope)}function getCopyIndex(error){
const position=TASK_POSITION.exec(error?.stack??"");return position&&Number(position[1])}function formatPosition(stack){
const position=TASK_POSITION.exec(stack);return position?` (at ${decodeURI(position[2])})`:""}function formatError(error){
try{const isPlainObject=typeof error==="object"&&error!==null&&!("message"in error);const text=isPlainObject?
toJson(error):`${error}`;const message=text==="[object Object]"?`${error.message}`:text;return message.
slice(0,MAX_ERROR_LENGTH)+formatPosition(error?.stack??"")}catch{return"an exception that cannot be \
converted to a string"}}function formatValue(value){if(value instanceof Error)return formatError(value);
try{return typeof value==="object"?toJson(value):`${value}`}catch{return`[${typeof value}]`}}function createConsole(writeLine){
const shim=Object.create(nativeConsole);for(const level of["log","info","debug","warn","error","dir",
"table","trace"]){shim[level]=(...values)=>writeLine(level,values.map(formatValue).join(" ").slice(0,
MAX_LOG_LINE_LENGTH))}return shim}function createLibraries({jQuery,underscore},pageWindow,onScriptRequest){
const instances={};if(jQuery){defineLazyProperty(instances,"jQuery",()=>{const module={exports:{}};jQuery(
module,pageWindow,{parse:parseJson});module.exports.ajaxPrefilter("script",(...[options,,request])=>onScriptRequest(
options,request));return module.exports})}if(underscore){defineLazyProperty(instances,"underscoreJs",
()=>{const module={exports:{}};underscore(module,module.exports);return module.exports})}return instances}
function createContext(libraries,requestJson,customDataJson){const context={};defineLazyProperty(context,
"request",()=>parseJson(requestJson));defineLazyProperty(context,"customData",()=>parseJson(customDataJson));
for(const key of["jQuery","underscoreJs"]){if(key in libraries)defineLazyProperty(context,key,()=>libraries[key])}
return context}var nativeSetTimeout=setTimeout.bind(globalThis);var nativeClearTimeout=clearTimeout.bind(globalThis);
var getMonotonicTime=performance.now.bind(performance);function sleep(durationMs){return new Native.Promise(resolve=>nativeSetTimeout(resolve,durationMs))}var LINKS="a[href], area[href]";var CONTROLS="a, button, summary, [onclick], [role=button], [role=li\
nk], [role=tab]";var INPUT_BUTTONS="input[type=button i], input[type=submit i], input[type=image i]";
var DISABLED=":disabled, [aria-disabled=true]";function isXPath(selector){return/^[/(]/.test(selector)}
function queryElements(selector,page){if(!isXPath(selector))return[...page.querySelectorAll(selector)];
const nodes=page.evaluate(selector,page,null,XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);const elements=[];
for(let index=0;index<nodes.snapshotLength;index++){const node=nodes.snapshotItem(index);elements.push(
node.tagName?node:node.ownerElement??node.parentElement)}return elements.filter(Boolean)}function getLinkText(element){
const text=element.localName==="input"?element.value:element.textContent;const image=element.hasAttribute(
"alt")?element:element.querySelector("[alt]");return collapseWhitespace(text)||collapseWhitespace(image?.
getAttribute("alt"))}function getHref(element){const{href}=element;if(typeof href==="string")return href||
null;const attribute=element.getAttribute("href")??href?.baseVal;return attribute?resolveUrl(attribute,
element.baseURI):null}function getEnclosingHref(element){return getHref(element.closest(LINKS)??element)}
function findOnclickUrl(element){const code=element.getAttribute("onclick")??"";const navigation=/(?:location(?:\.href\s*=|\s*=|\.(?:assign|replace)\s*\()|(?:window\.|(?<![.\w]))open\s*\()\s*(['"`])(.*?)\1/;
const urlLike=/^(?:https?:\/\/|\.{0,2}\/|\?\w)\S*$|^[\w-]+(?:\/|\.[a-z]{2,5}(?:$|[?#]))\S*$/i;const literals=[
...code.matchAll(/(['"`])((?:\\.|(?!\1)[^\\])*)\1/g)].map(match=>match[2]);const unescapeLiteral=text=>text.
replace(/\\(.)/g,"$1");const url=navigation.exec(code)?.[2]??literals.find(text=>urlLike.test(unescapeLiteral(
text)));return url?resolveUrl(unescapeLiteral(url),element.baseURI):null}function parseTarget(target){
return target&&!/^_(?:self|top|parent)$/i.test(target)?target:null}function findFrame(name,page){if(!name||
typeof name!=="string")return null;return[...page.getElementsByName(name)].find(element=>element.matches(
"iframe, frame"))}function getClosestElement(node){if(node instanceof Element)return node;return node.
parentNode instanceof ShadowRoot?node.parentNode.host:node.parentElement}function isVisible(node){let element=getClosestElement(
node);while(element&&!element.checkVisibility()&&getComputedStyle(element).display==="contents")element=
element.parentElement;return!!element?.checkVisibility({visibilityProperty:true})}function isClickable(element){
if(element.closest(DISABLED)||getComputedStyle(element).pointerEvents==="none")return false;return element.
localName==="area"||isVisible(element)}var SUBMIT_TYPES=/^(?:submit|image)$/;var BOUNDARY="----LegacyCrawlerFormBoundary7MA4YWxkTrZu0gW";function getFormAttribute(form,submitter,name){
const formValue=apply(Element.prototype.getAttribute,form,[name]);return(submitter?.getAttribute(`fo\
rm${name}`)??formValue??"").trim()}function getFormMethod(form,submitter){return getFormAttribute(form,
submitter,"method").toLowerCase()}function getTargetUrl(element){const href=getEnclosingHref(element);
const button=element.closest("button, input");if(href||!button?.form||!SUBMIT_TYPES.test(button.type))
return href;return resolveUrl(getFormAttribute(button.form,button,"action"),element.baseURI)}function findPasswordInputs(form){
const root=apply(Node.prototype.getRootNode,form,[]);const inputs=root.querySelectorAll("input[type=\
password i][name]");return[...inputs]}function encodeText(form,text){const isUtf8=/^\s*utf-?8/i.test(
getFormAttribute(form,null,"accept-charset"));const encodeAscii=character=>`%${character.charCodeAt(
0).toString(16).toUpperCase().padStart(2,"0")}`;return text.replace(/[^\w*.\-\x80-\uffff]|[\x80-\uffff]+/g,
match=>{if(match===" ")return"+";if(match<"\x80")return encodeAscii(match);if(isUtf8)return encodeURIComponent(
match.toWellFormed());const link=form.ownerDocument.createElement("a");link.href=`http://localhost/?${match}`;
return link.search.slice(1).replace(/[^\w*.%-]/g,encodeAscii)})}function createEncoder(form,enctype){
const toText=value=>typeof value==="string"?value.replace(/\r?\n|\r/g,"\r\n"):value.name;if(enctype===
"multipart/form-data"){const quoteName=name=>`name="${name.replace(/["\r\n]/g,encodeURIComponent)}"`;
const emptyFile='; filename=""\r\nContent-Type: application/octet-stream\r\n\r\n';return{contentType:`${enctype}\
; boundary=${BOUNDARY}`,encodeField:(name,value)=>`--${BOUNDARY}\r
Content-Disposition: form-data; ${quoteName(name)}${typeof value==="string"?`\r
\r
${toText(value)}`:emptyFile}\r
`,joinFields:fields=>`${fields.join("")}--${BOUNDARY}--\r
`,getDelimiters:name=>[`${quoteName(name)}\r
\r
`,"\r\n"]}}if(enctype==="text/plain"){return{contentType:enctype,encodeField:(name,value)=>`${name}=${toText(
value)}\r
`,joinFields:fields=>fields.join(""),getDelimiters:name=>[`\r
${name}=`,"\r\n"]}}return{contentType:"application/x-www-form-urlencoded",encodeField:(name,value)=>`${encodeText(
form,name)}=${encodeText(form,toText(value))}`,joinFields:fields=>fields.join("&"),getDelimiters:name=>[
`&${encodeText(form,name)}=`,"&"]}}function buildFormCandidate(form,submitter,pageUrl){const isPost=getFormMethod(
form,submitter)==="post";const action=getFormAttribute(form,submitter,"action");const url=action?resolveUrl(
action,form.ownerDocument.baseURI):pageUrl;const enctype=isPost?getFormAttribute(form,submitter,"enc\
type").toLowerCase():"";const encoder=createEncoder(form,enctype);const fields=[];const formData=new Native.
FormData(form,submitter);formData.forEach((value,name)=>fields.push(encoder.encodeField(name,value)));
const body=encoder.joinFields(fields);const passwords=findPasswordInputs(form).map(input=>encoder.getDelimiters(
input.name));if(!isPost){const urlWithQuery=url.replace(/^([^?#]*)[^#]*/,(_,path)=>`${path}?${body}`);
return{type:"FormSubmitted",url:urlWithQuery,passwords}}const override=formData.get("_method")??Native.
URL.parse(url)?.searchParams.get("_method");return{type:"FormSubmitted",url,method:"POST",postData:body,
contentType:encoder.contentType,passwords,methodOverride:`${override??""}`}}function isWritingForm({
type,method,url,methodOverride,element}){if(type!=="FormSubmitted"||method!=="POST")return false;if(/^(?:delete|put|patch)$/i.
test(methodOverride??""))return true;const link=element?.closest(LINKS);return!!link&&/^[^#]/.test(link.
getAttribute("href")??"")&&getHref(link)===url}var Channel=class{#events=[];#resolvePoll=null;#pendingCalls=new Native.Map;#lastCallId=0;#logLineCount=0;#maxLogLines;drainPrecedingEvents=()=>[];constructor(maxLogLines){
this.#maxLogLines=maxLogLines}get hasEvents(){return this.#events.length>0}sendEvent(event){if(!this.
hasEvents)this.scheduleFlush();this.#events.push(...this.drainPrecedingEvents(),event)}sendCall(call){
const callId=++this.#lastCallId;return new Native.Promise((resolve,reject)=>{this.#pendingCalls.set(
callId,{resolve,reject});this.sendEvent({...call,callId})})}settleCall({callId,result,error}){const call=this.#pendingCalls.
get(callId);this.#pendingCalls.delete(callId);if(error===void 0)call?.resolve(result);else call?.reject(
new Error(error))}sendLog(level,text){const excessCount=++this.#logLineCount-this.#maxLogLines;if(excessCount>
1)return;this.sendEvent({kind:"log",level,text:excessCount===1?"(the rest is left out)":text})}pollEvents(){
return new Native.Promise(resolve=>{this.#resolvePoll=resolve;this.scheduleFlush()})}async scheduleFlush(){
await null;if(!this.#resolvePoll||!this.hasEvents)return;this.#resolvePoll(toJson(this.#events.splice(
0)));this.#resolvePoll=null}};var HIDDEN="[hidden], [aria-hidden=true], dialog:not([open]), [style*='display:none' i], [style*='di\
splay: none' i]";function isDisplayed(input){const isRendered=input.ownerDocument===document;return isRendered?
input.checkVisibility({visibilityProperty:true}):!input.closest(HIDDEN)}function hasPasswordField(root){
for(const input of root.querySelectorAll("input[type=password i]")){if(isDisplayed(input))return true}
for(const{shadowRoot}of root.querySelectorAll("*")){if(shadowRoot&&hasPasswordField(shadowRoot))return true}
return false}var MAX_ERRORS=5;var MAX_SCRIPTS=5;var MAX_URL_LENGTH=300;function getScriptName(url){return url.replace(
/[?#].*/s,"").slice(0,MAX_URL_LENGTH)}function formatScript([url,reason]){return`The script ${getScriptName(
url)} failed to load${reason&&` (${reason})`}`}var TimeoutCauses=class{#errors=new Native.Set;#scripts=new Native.
Map;addError(error){const message=`Uncaught ${error}`;if(this.#errors.has(message)||this.#errors.size>=
MAX_ERRORS)return null;this.#errors.add(message);return message}addScript(script){const name=getScriptName(
script[0]);if(this.#scripts.has(name)||this.#scripts.size>=MAX_SCRIPTS)return null;const message=formatScript(
script);this.#scripts.set(name,message);return message}listMessages(){return[...this.#errors,...this.#scripts.
values()]}};var SkipReason={URL_TOO_LONG:"URL_TOO_LONG",NOT_HTTP:"NOT_HTTP",WRITING_FORM:"WRITING_FORM",BLOCKED_BY_REWRITE:"\
BLOCKED_BY_REWRITE",SKIP_RULE:"SKIP_RULE",NO_MATCHING_PSEUDO_URL:"NO_MATCHING_PSEUDO_URL",NO_MATCHING_RULE:"\
NO_MATCHING_RULE",DROPPED_BY_INTERCEPT_REQUEST:"DROPPED_BY_INTERCEPT_REQUEST",DROPPED_BY_URL_TRANSFORMATION:"\
DROPPED_BY_URL_TRANSFORMATION",DUPLICATE_POST:"DUPLICATE_POST",DUPLICATE_FRAGMENT:"DUPLICATE_FRAGMEN\
T"};var MAX_CONTROL_TEXT_LENGTH=300;var FOLLOW_KEYS=["followText","followUrl","followInternal","followEx\
ternal"];var SKIP_KEYS=["skipText","skipUrl"];var LevelRules=class{matchedRuleNames=new Native.Set;#visit;#followRules;#skipRules;#linkSelector;#pageSite;constructor(level,visit){
this.level=level;this.positionRules=level.rules.filter(({key})=>key==="positions");this.#visit=visit;
this.#followRules=level.rules.filter(({key})=>FOLLOW_KEYS.includes(key));this.#skipRules=level.rules.
filter(({key})=>SKIP_KEYS.includes(key));this.#linkSelector=level.urlFromOnclick?`${LINKS}, [onclick\
]`:LINKS}enableSkipRules(){this.#visit.linkFilter.matchSkipRule=({element,url,clickIndex})=>element&&
!clickIndex?this.matchSkipRule(element,url):null}findSkipRule(element){if(!this.#skipRules.length)return null;
const control=element.closest(CONTROLS)??element;const url=this.level.urlFromOnclick&&findOnclickUrl(
control)||getTargetUrl(element);const rewrittenUrl=url&&(rewriteUrl(url,this.#visit.config.rewrites)??
url);return this.matchSkipRule(element,rewrittenUrl)??this.matchSkipRule(control,null)}matchSkipRule(element,url){
return this.#matchRules(this.#skipRules,element,url)}matchFollowRule(element,url){return this.#matchRules(
this.#followRules,element,url)}findMatches(){const{config,linkFilter,window:window2}=this.#visit;const candidates=new Native.
Map;for(const rule of this.positionRules){for(const element of this.findLinksAt(rule.pattern)){this.
matchedRuleNames.add(rule.name);if(!candidates.has(element))candidates.set(element,rule.name)}}const needsAllLinks=this.#followRules.
length>0||config.reportsLinkDecisions;const links=needsAllLinks?window2.document.querySelectorAll(this.#linkSelector):
[];for(const element of[...links,...this.#findControlsByText()]){if(!candidates.has(element))candidates.
set(element,null)}const matches=[];candidates.forEach((positionRule,element)=>{const url=this.#getTransformedUrl(
element);const link={type:"FoundLink",url:url??getHref(element)??"",element};if(url===void 0)return linkFilter.
rejectLink(link,SkipReason.DROPPED_BY_URL_TRANSFORMATION);const followRule=this.matchFollowRule(element,
url);const rule=positionRule??followRule;if(rule)matches.push({element,url,rule});else if(!config.clickableElementsSelector)
linkFilter.rejectLink(link,SkipReason.NO_MATCHING_RULE)});return matches}findClickTargets(){const{config,
window:window2}=this.#visit;const isLink=({element})=>isOtherPage(getHref(element),window2.location.
href,config);const matches=this.findMatches();const controls=matches.filter(match=>!isLink(match)&&isClickable(
match.element));return[...matches.filter(isLink),...controls]}addLink({element,url,rule}){const{label}=this.#visit.
parameters;this.#visit.addLink({type:"FoundLink",url:url??"",element,selectedBy:rule,label})}findLinksAt(position){
const{simulateClick}=this.level;const selector=simulateClick?`${LINKS}, ${CONTROLS}, ${INPUT_BUTTONS}`:
this.#linkSelector;return queryElements(position,this.#visit.window.document).flatMap(element=>{const links=element.
matches(selector)?[element]:[...element.querySelectorAll(selector)];if(links.length)return links;const ancestor=simulateClick?
element.closest("a, button")??element:element.closest(selector);return ancestor?[ancestor]:[]})}#findControlsByText(){
const textRules=this.#followRules.filter(({key})=>key==="followText");if(!this.level.simulateClick||
!textRules.length)return[];const elements=this.#visit.window.document.querySelectorAll("body *:not(s\
cript, style, option)");const matching=[...elements].filter(element=>(element.textContent??"").length<=
MAX_CONTROL_TEXT_LENGTH&&(element.matches(`${CONTROLS}, ${INPUT_BUTTONS}`)||!element.closest("a, but\
ton"))&&(element.localName!=="input"||element.matches(INPUT_BUTTONS))&&textRules.some(rule=>this.#testRule(
rule,element,null)));return matching.filter((element,index)=>!element.contains(matching[index+1]??null)&&
!element.querySelector(CONTROLS))}#getTransformedUrl(element){const{urlFromOnclick,urlTransformation}=this.
level;const url=urlFromOnclick&&findOnclickUrl(element)||getHref(element);if(!url||!urlTransformation)
return url;try{const transformed=compileFunction(urlTransformation,this.#visit.scope)(url,element);return transformed?
resolveUrl(`${transformed}`,element.baseURI):void 0}catch(error){this.#visit.linkFilter.recordFunctionError(
`urlTransformation failed: ${formatError(error)}`);return url}}#matchRules(rules,element,url){const matching=rules.
filter(rule=>this.#testRule(rule,element,url));for(const rule of matching)this.matchedRuleNames.add(
rule.name);return matching[0]?.name??null}#testRule({key,pattern},element,url){if(key.endsWith("Text"))
return compileRegex(pattern,"is").test(getLinkText(element));if(!url)return false;if(key.endsWith("U\
rl"))return[url,decodeUrl(url)].some(text=>compileRegex(pattern,"is").test(text));this.#pageSite??=getSite(
this.#visit.window.location.href);return isHttpUrl(url)&&getSite(url)===this.#pageSite===(key==="fol\
lowInternal")}};function getSite(url){return Native.URL.parse(url)?.hostname.replace(/^www\./,"")}function decodeUrl(url){
try{return decodeURI(url)}catch{return url}}var MAX_UNMATCHED_SAMPLES=50;var MAX_FUNCTION_ERRORS=5;var ROUTE_FRAGMENT=/^!.|[/=]./;var LinkFilter=class{matchSkipRule=()=>null;errors=new Native.
Set;passwordNames=new Native.Set;isReadOnly=false;#config;#context;#interceptRequest;#onPatternLimit=message=>this.
recordFunctionError(message);#acceptedLinks=new Native.Map;#skips=new Native.Map;#urlAnalyses=new Native.
Map;#decisions=[];#duplicatePostCount=0;#fragments=new Native.Map;#duplicateFragmentUrls=new Native.
Set;#requestedAt;#depth;#referrer;constructor(config,context,scope){this.#config=config;this.#context=
context;this.#interceptRequest=config.interceptRequest&&compileFunction(config.interceptRequest,scope)}filterLink(candidate){
const config=this.#config;if(candidate.passwords&&candidate.method!=="POST"){for(const[before]of candidate.
passwords)this.passwordNames.add(before.slice(1,-1))}const originalUrl=candidate.url.trim();if(originalUrl.
length>config.limits.maxUrlLength)return this.rejectLink(candidate,SkipReason.URL_TOO_LONG);if(!this.#analyzeUrl(
originalUrl))return this.rejectLink(candidate,SkipReason.NOT_HTTP);if(this.isReadOnly&&isWritingForm(
candidate)&&!isAllowedClickRequest(originalUrl,config,this.#onPatternLimit)){return this.rejectLink(
candidate,SkipReason.WRITING_FORM)}const url=candidate.clickIndex?originalUrl:rewriteUrl(originalUrl,
config.rewrites,this.#onPatternLimit);const analysis=url===null?null:this.#analyzeUrl(url);if(url===
null||!analysis)return this.rejectLink(candidate,SkipReason.BLOCKED_BY_REWRITE);const skipRule=this.
matchSkipRule({...candidate,url});const willLoad=!skipRule&&(analysis.isMatch||!!candidate.selectedBy);
if(willLoad||this.#interceptRequest){const uniqueKey=toOptionalString(candidate.uniqueKey)||analysis.
uniqueKey;const label=candidate.label||analysis.label;const proposed=normalizeRequest({...candidate,
url,uniqueKey,label},config);const request=this.#callInterceptRequest(proposed,candidate,willLoad);if(request)
return this.#acceptLink(candidate,request)}if(willLoad)return this.rejectLink(candidate,SkipReason.DROPPED_BY_INTERCEPT_REQUEST);
if(skipRule)return this.rejectLink(candidate,SkipReason.SKIP_RULE,skipRule);return this.rejectLink(candidate,
SkipReason.NO_MATCHING_PSEUDO_URL)}rejectLink(candidate,reason,rule){const skip={reason,rule};this.#skips.
set(candidate.url,skip);this.recordDecision(candidate,null,skip);return null}isRejected(url){return this.#skips.
has(url)}recordFunctionError(message){if(this.errors.size<MAX_FUNCTION_ERRORS)this.errors.add(message)}setPageResult(json){
if(!this.#interceptRequest)return;this.#context.request.pageFunctionResult=parseJson(json);this.#referrer=
void 0}recordDecision(candidate,request,skip){if(!this.#config.reportsLinkDecisions)return;this.#decisions.
push({url:(request??candidate).url.slice(0,2e3),text:candidate.element?getLinkText(candidate.element).
slice(0,200):"",type:candidate.type,method:request?.method??`${candidate.method??"GET"}`,label:request?.
label??null,uniqueKey:request?.uniqueKey??null,bodyHash:request?.postData?hashText(request.postData+
request.uniqueKey):null,selectedBy:candidate.selectedBy,skip})}drainReport(){const skipCounts=new Native.
Map;const countSkip=(skip,count)=>{const key=skip.rule??skip.reason;const entry=skipCounts.get(key);
if(entry)entry.count+=count;else if(count)skipCounts.set(key,{...skip,count})};countSkip({reason:SkipReason.
DUPLICATE_POST},this.#duplicatePostCount);countSkip({reason:SkipReason.DUPLICATE_FRAGMENT},this.#duplicateFragmentUrls.
size);const unmatched=[];this.#skips.forEach((skip,url)=>{countSkip(skip,1);if(skip.reason===SkipReason.
NO_MATCHING_PSEUDO_URL&&unmatched.length<MAX_UNMATCHED_SAMPLES){unmatched.push(url.slice(0,300))}});
const links=[...this.#acceptedLinks.values()].map(omitDefaults);this.#acceptedLinks.clear();this.#skips.
clear();this.#fragments.clear();this.#duplicateFragmentUrls.clear();this.#duplicatePostCount=0;return{
links,skips:[...skipCounts.values()],unmatched:links.length?[]:unmatched,linkDecisions:this.#decisions.
splice(0),errors:[...this.errors],passwordNames:[...this.passwordNames]}}#analyzeUrl(url){let analysis=this.#urlAnalyses.
get(url);if(analysis===void 0){analysis=isHttpUrl(url)?{...matchPseudoUrls(url,this.#config,this.#onPatternLimit),
uniqueKey:computeUniqueKey(url,this.#config)}:null;this.#urlAnalyses.set(url,analysis)}return analysis}#callInterceptRequest(proposed,candidate,willLoad){
if(!this.#interceptRequest)return proposed;const isStartUrl=candidate.type==="StartUrl";const page=this.#context.
request;const newRequest={id:null,...proposed,interceptRequestData:proposed.interceptRequestData&&parseJson(
proposed.interceptRequestData),requestedAt:this.#requestedAt??=new Native.Date().toISOString(),type:candidate.
type,isMainFrame:candidate.isMainFrame??true,willLoad,depth:isStartUrl?0:this.#depth??=page.depth+1,
referrerId:isStartUrl?null:page.id,referrer:isStartUrl?null:this.#referrer??={...page,referrer:void 0}};
this.#context.clickedElement=candidate.element??null;try{const returned=apply(this.#interceptRequest,
void 0,[this.#context,newRequest]);if(returned===null||returned===void 0)return null;if(typeof returned!==
"object"||typeof returned.then==="function"){throw`it returned a ${returned.then?"promise":typeof returned}\
, not a request or null`}if(returned.url!==proposed.url&&!isHttpUrl(`${returned.url}`.trim())){throw`\
it returned an invalid url: ${returned.url}`}return returned.willLoad??willLoad?normalizeRequest(returned,
this.#config):null}catch(error){const message=`interceptRequest failed: ${formatError(error)}`;if(isStartUrl)
return{...proposed,error:message};this.recordFunctionError(message);return willLoad?proposed:null}}#isDuplicateRoute({
element},{url,uniqueKey,method},fragment){if(this.#config.considerUrlFragment||method!=="GET")return false;
if(uniqueKey!==computeUniqueKey(url,this.#config))return false;const page=this.#context.request;const isRoute=ROUTE_FRAGMENT.
test(fragment);if(uniqueKey!==page.uniqueKey){return isRoute&&this.#acceptedLinks.has(uniqueKey)&&this.#fragments.
get(uniqueKey)!==fragment}if(fragment===getFragment(page.url))return false;return isRoute||!!element&&
isMissingScrollTarget(fragment,element.ownerDocument)}#acceptLink(candidate,request){const{considerUrlFragment,
limits}=this.#config;const fragment=getFragment(request.url);if(fragment&&this.#isDuplicateRoute(candidate,
request,fragment)){this.#duplicateFragmentUrls.add(request.url);this.recordDecision(candidate,request,
{reason:SkipReason.DUPLICATE_FRAGMENT});return null}const existing=this.#acceptedLinks.get(request.uniqueKey);
this.recordDecision(candidate,request,null);if(existing){if(candidate.supersedesFoundLink&&existing.
type==="FoundLink")existing.type=candidate.type;if(request.method==="POST"&&request.postData!==existing.
postData)this.#duplicatePostCount++;return null}if(this.#acceptedLinks.size>=limits.maxLinks){this.errors.
add(`The page has over ${limits.maxLinks} links; the rest were left out`);return null}const hasOriginalUrl=request.
url===candidate.url;const isElementUrl=candidate.element&&!candidate.clickIndex&&hasOriginalUrl;const link=assign(
request,{url:isElementUrl&&!considerUrlFragment?stripFragment(request.url):request.url,type:candidate.
type,isMainFrame:candidate.isMainFrame,passwords:candidate.passwords,clickIndex:hasOriginalUrl?candidate.
clickIndex:void 0,isAutomatic:candidate.type==="Other"&&!candidate.element});this.#acceptedLinks.set(
link.uniqueKey,link);if(fragment)this.#fragments.set(link.uniqueKey,fragment);return link}};function isMissingScrollTarget(fragment,document2){
if(!/^(?!top$)[\w-]{2,}$/i.test(fragment))return false;return!document2.getElementById(fragment)&&!document2.
getElementsByName(fragment).length}function toOptionalString(value){return value===void 0||value===null?
null:`${value}`}function normalizeRequest(request,config){const url=`${request.url}`.trim();const isPost=`${request.
method}`.toUpperCase()==="POST";const body=request.postData;const data=request.interceptRequestData;
return{url,uniqueKey:toOptionalString(request.uniqueKey)||computeUniqueKey(url,config),label:toOptionalString(
request.label)||null,method:isPost?"POST":"GET",postData:isPost?body?.constructor===Object?toJson(body):
toOptionalString(body):null,contentType:isPost?toOptionalString(request.contentType)||null:null,queuePosition:`${request.
queuePosition}`.toUpperCase()==="FIRST"?"FIRST":"LAST",interceptRequestData:data===void 0||data===null?
null:toJson(data)}}function omitDefaults(link){return{url:link.url,type:link.type,uniqueKey:link.uniqueKey===
link.url?void 0:link.uniqueKey,label:link.label??void 0,method:link.method==="GET"?void 0:link.method,
postData:link.postData??void 0,contentType:link.contentType??void 0,queuePosition:link.queuePosition===
"LAST"?void 0:link.queuePosition,interceptRequestData:link.interceptRequestData??void 0,isMainFrame:link.
isMainFrame===false?false:void 0,passwords:link.passwords,clickIndex:link.clickIndex,isAutomatic:link.
isAutomatic||void 0,error:link.error}}var ROBOTS_TAGS="meta[name=robots i], meta[name=legacy-crawler i]";var NOFOLLOW=/(?:^|[\s,])(?:nofollow|none)(?:$|[\s,])/i;
var REFRESH=/^\s*(\d+)[\d.]*[\s;,]+(?:url\s*=\s*)?(['"]?)(.+?)\2\s*$/i;var encodeUtf8=TextEncoder.prototype.
encode.bind(new TextEncoder);var MAX_BYTES_PER_CODE_UNIT=3;var Visit=class{skipsLinks=false;skipsOutput=false;hasResult=false;hasEnded=false;snapshotCount=0;startedAt=getEpochTime();timerId=0;onResult=()=>{};listFailedResources=()=>[];listFailedScripts=()=>[];timeoutCauses=new TimeoutCauses;copyIndex=0;#hasPasswordField=false;#survey;constructor(config,parameters,pageWindow,scope=Object.
create(null)){this.config=config;this.parameters=parameters;this.window=pageWindow;this.channel=new Channel(
config.limits.maxLogLines);this.scope=scope;scope.console=createConsole((level2,text)=>this.channel.
sendLog(level2,text));this.libraries=createLibraries(config.libraries,pageWindow,(options,request)=>this.
observeScriptRequest(options,request));this.linkFilter=new LinkFilter(config,this.createBaseContext(),
scope);this.linkFilter.passwordNames=new Native.Set(parameters.passwordNames);const level=parameters.
level===null?null:config.levels[parameters.level];this.rules=level&&new LevelRules(level,this)}addLink(candidate){
return this.hasEnded?null:this.linkFilter.filterLink(candidate)}runPageFunction(runWorkers){this.#hasPasswordField=
this.#isRedirected()&&hasPasswordField(this.window.document);this.startedAt=getEpochTime();this.startTimeout();
let willFinishLater=false;const context=this.createPageContext(()=>willFinishLater=true);const onReturn=value=>willFinishLater||
this.reportResult(value);const onError=error=>this.reportError(`${runWorkers?"A worker":"The page fu\
nction"} failed: ${formatError(error)}`);try{const source=this.config.pageFunction;const pageFunction=source&&
compileFunction(source,this.scope,this.copyIndex);const returned=runWorkers?runWorkers():pageFunction?
pageFunction(context):null;if(typeof returned?.then==="function")returned.then(onReturn,onError);else
onReturn(returned)}catch(error){onError(error)}}#isRedirected(){const{url,loadedUrl}=parseJson(this.
parameters.request);return isOtherPage(loadedUrl,url,this.config)}startTimeout(){const{timeout}=this.
parameters;nativeClearTimeout(this.timerId);if(timeout)this.timerId=nativeSetTimeout(()=>this.reportTimeout(),
timeout)}formatTimeoutError(){const subject=this.config.hasWorkers?"A worker":"The page function";return`${subject}\
 did not finish within pageFunctionTimeout (${this.parameters.timeout} ms)`}reportTimeout(error=this.
formatTimeoutError()){for(const script of this.listFailedScripts())this.timeoutCauses.addScript(script);
this.reportError([error,...this.timeoutCauses.listMessages()].join(". "))}reportUncaughtError(error){
const message=!this.hasResult&&this.timeoutCauses.addError(error);if(message)this.channel.sendLog("e\
rror",message)}reportFailedScript(reference,reason){const url=resolveUrl(reference,this.window.document.
baseURI);const message=!this.hasResult&&this.timeoutCauses.addScript([url,reason]);if(message)this.channel.
sendLog("warn",message)}observeScriptRequest({url,crossDomain},request){request.fail((...[,cause,error])=>{
const status=request.status&&!crossDomain?`status ${request.status}`:"";if(cause==="abort")return;this.
reportFailedScript(url,cause==="parsererror"?formatError(error):status)})}createBaseContext(){return createContext(
this.libraries,this.parameters.request,this.config.customData)}createPageContext(willFinishLater){return assign(
this.createBaseContext(),{stats:this.parameters.stats,actorRunId:this.config.runId,actorTaskId:this.
config.taskId,willFinishLater:()=>void willFinishLater(),finish:result=>this.reportResult(result),skipLinks:()=>void(this.
skipsLinks=true),skipOutput:()=>void(this.skipsOutput=true),saveSnapshot:title=>this.saveSnapshot(title),
saveCookies:cookies=>this.channel.sendEvent({kind:"cookies",cookies:toJson(cookies)}),enqueuePage:(...args)=>this.
enqueuePage(args)})}enqueuePage([first,method,postData,contentType]){const isUrl=typeof first==="str\
ing"||first instanceof Native.URL;const request=isUrl?{url:first,method,postData,contentType}:first??
{};this.addLink({type:"UserEnqueued",selectedBy:"enqueuePage",url:`${request.url??""}`,uniqueKey:request.
uniqueKey,label:request.label,method:request.method,postData:request.postData,contentType:request.contentType,
queuePosition:request.queuePosition,interceptRequestData:request.interceptRequestData})}saveSnapshot(title){
const{maxSnapshots}=this.config.limits;if(++this.snapshotCount>maxSnapshots){if(this.snapshotCount===
maxSnapshots+1)this.channel.sendLog("warn",`A page keeps only its first ${maxSnapshots} snapshots.`);
return}const name=`${title??""}`.slice(0,200);this.channel.sendEvent({kind:"snapshot",name,html:this.
serializeDocument()})}serializeDocument(){const{doctype,documentElement}=this.window.document;return(doctype?
`<!DOCTYPE ${doctype.name}>`:"")+(documentElement?.outerHTML??"")}reportResult(result){if(this.hasResult)
return;let json;try{json=toJson(result)}catch(error){return this.reportError(`The result cannot be s\
tored as JSON: ${formatError(error)}`)}const{maxResultBytes}=this.config.limits;const mayExceedLimit=json.
length*MAX_BYTES_PER_CODE_UNIT>maxResultBytes;if(mayExceedLimit&&encodeUtf8(json).length>maxResultBytes){
return this.reportError(`The result is over the limit of ${maxResultBytes/2**20} MB`)}this.sendResult(
json,null)}reportError(error){this.sendResult("null",error)}sendResult(json,error){if(this.hasResult)
return;this.hasResult=true;nativeClearTimeout(this.timerId);this.onResult();this.linkFilter.setPageResult(
json);this.channel.sendEvent({kind:"result",json,error,skipsOutput:this.skipsOutput&&!error,startedAt:this.
startedAt,finishedAt:getEpochTime(),html:this.parameters.includesHtml?this.serializeDocument():void 0,
hasPasswordField:this.#hasPasswordField,failedResources:this.listFailedResources()})}get mayFollowLinks(){
return this.parameters.isBelowMaxDepth&&!this.skipsLinks&&!this.hasNofollow}get followRules(){return this.
parameters.mayFollowRules?this.rules:null}get hasNofollow(){if(!this.config.obeysRobots)return false;
const tags=[...this.window.document.querySelectorAll(ROBOTS_TAGS)];return this.parameters.nofollow||
tags.some(tag=>NOFOLLOW.test(tag.getAttribute("content")??""))}findClickableElements(){const selector=this.
config.clickableElementsSelector;return selector?[...this.window.document.querySelectorAll(selector)]:
[]}surveyLinks(pendingRequestCount=0,resourceErrorStatus=0){if(!this.parameters.isStartPage&&!this.config.
reportsLinkDecisions)return;const{document:document2}=this.window;const anchors=[...document2.querySelectorAll(
LINKS)];this.#survey??={anchorCount:anchors.filter(anchor=>isHttpUrl(getHref(anchor)??"")).length,clickableCount:this.
findClickableElements().length,pendingRequestCount,resourceErrorStatus,hasScripts:!!document2.querySelector(
"script:not([type*=json i])"),skipsLinks:this.skipsLinks}}findSkipRule(element){return this.rules?.findSkipRule(
element)??null}rejectIfSkipped(element){const rule=this.findSkipRule(element);if(!rule)return false;
const href=getHref(element);const url=href??getTargetUrl(element)??this.window.location.href;if(href)
this.addLink({type:"FoundLink",url,element});else this.linkFilter.rejectLink({type:"LinkClicked",url,
element},SkipReason.SKIP_RULE,rule);return true}addRefreshLink(maxDelaySeconds=0){const{document:document2}=this.
window;const tag=document2.querySelector("meta[http-equiv=refresh i]");const parts=REFRESH.exec(tag?.
getAttribute("content")??this.parameters.refresh);if(parts&&+parts[1]<=maxDelaySeconds){this.addLink(
{type:"Other",url:resolveUrl(parts[3],document2.baseURI)})}}endVisit(extraFields){if(this.hasEnded)return;
this.hasEnded=true;this.channel.sendEvent({kind:"links",...this.linkFilter.drainReport(),nofollow:this.
parameters.isBelowMaxDepth&&!this.skipsLinks&&this.hasNofollow,rules:[...this.rules?.matchedRuleNames??
[]],survey:this.#survey,failedResources:this.listFailedResources(),...extraFields})}};var CHARGE_INTERVAL_MS=100;var openBudgets=new Native.Set;var runningBudget=null;var TimeBudget=class{isPaused=false;#chargedAt=getMonotonicTime();#executionMs=0;#onExhausted;constructor(timeoutMs,onExhausted){
this.remainingMs=timeoutMs||Infinity;this.#onExhausted=onExhausted;openBudgets.add(this)}runCharged(callback){
expireInterruptedBudget();const startedAt=getMonotonicTime();runningBudget=this;try{return callback()}finally{
runningBudget=null;this.#executionMs+=getMonotonicTime()-startedAt}}chargeElapsedTime(){const now=getMonotonicTime();
const waitMs=this.isPaused?0:Math.min(now-this.#chargedAt,2*CHARGE_INTERVAL_MS);this.remainingMs-=Math.
max(waitMs,this.#executionMs);this.#chargedAt=now;this.#executionMs=0;if(this.remainingMs<=0&&this.close())
this.#onExhausted()}close(){return openBudgets.delete(this)}};function expireInterruptedBudget(){if(runningBudget)
runningBudget.remainingMs=0;runningBudget=null}function postBackgroundTask(callback){scheduler.postTask(
callback,{priority:"background"}).catch(()=>{})}function startChargingBudgets(){setInterval(()=>{expireInterruptedBudget();
openBudgets.forEach(budget=>budget.chargeElapsedTime())},CHARGE_INTERVAL_MS)}var openVisits=[];function registerVisit(visit){const freeIndex=openVisits.indexOf(null);const copyIndex=freeIndex<
0?openVisits.length:freeIndex;openVisits[copyIndex]=visit;return copyIndex}function unregisterVisit(visit){
const copyIndex=openVisits.indexOf(visit);if(copyIndex>=0)openVisits[copyIndex]=null}function reportPageFunctionError(error){
const copyIndex=getCopyIndex(error);const visits=copyIndex===null?openVisits.filter(Boolean):[openVisits[copyIndex]];
if(visits.length===1)visits[0]?.reportUncaughtError(formatError(error))}function reportWorkerError(error){
for(const visit of openVisits)visit?.timeoutCauses.addError(formatError(error))}function observeTaskErrors(hasWorkers){
const onError=hasWorkers?reportWorkerError:reportPageFunctionError;window.addEventListener("error",event=>onError(
event.error));window.addEventListener("unhandledrejection",event=>onError(event.reason))}var PENDING_REQUESTS_TIMEOUT_MS=1e3;var SCRIPT_ELEMENT_REASON="a page that is not rendered loads no \
script element";var visitsByDocument=new Native.WeakMap;var HtmlVisit=class extends Visit{constructor(config,parameters,page,scope){
super(config,parameters,page.window,scope);this.page=page;this.budget=new TimeBudget(0,()=>this.reportTimeout());
page.onCandidate=candidate=>this.addLink(candidate);page.runTimerCallback=callback=>this.#runTimerCallback(
callback);this.listFailedScripts=()=>page.listAddedScripts().map(url=>[url,SCRIPT_ELEMENT_REASON]);page.
document.addEventListener("click",({target,defaultPrevented})=>{if(!defaultPrevented&&target instanceof
Element)this.#addClickLink(target)});this.channel.drainPrecedingEvents=()=>page.network.unsentCookieLines.
splice(0).map(line=>({kind:"documentCookie",line}));visitsByDocument.set(page.document,this)}startVisit(){
this.copyIndex=registerVisit(this);this.budget.runCharged(()=>this.runPageFunction())}startTimeout(){
this.budget.remainingMs=this.parameters.timeout||Infinity}observeScriptRequest(options,request){if(options.
crossDomain)this.reportFailedScript(options.url,SCRIPT_ELEMENT_REASON);else super.observeScriptRequest(
options,request)}sendResult(json,error){if(!this.hasResult)this.#scheduleLinkExtraction();super.sendResult(
json,error)}endVisit(){super.endVisit();unregisterVisit(this);this.budget.close();this.page.close();
this.channel.scheduleFlush()}extractLinks(){const{isCopy}=this.parameters;this.surveyLinks();if(!isCopy)
this.addRefreshLink(Infinity);if(!this.mayFollowLinks)return;this.rules?.enableSkipRules();for(const match of this.
findRuleMatches())if(match.url)this.rules?.addLink(match);this.linkFilter.isReadOnly=true;for(const element of isCopy?
[]:this.findClickableElements()){if(this.rejectIfSkipped(element))continue;const href=getHref(element);
const isCheckable=element instanceof HTMLInputElement&&/^(?:checkbox|radio)$/.test(element.type);if(isCheckable)
element.click();else this.#addClickLink(element,href);if(href)this.addLink({type:"FoundLink",url:href,
element})}}findRuleMatches(){return this.followRules?.findMatches()??[]}addFormLink(form,submitter,element){
if(getFormMethod(form,submitter)==="dialog")return;this.addLink({...buildFormCandidate(form,submitter,
this.page.documentUrl.href),element})}#runTimerCallback(callback){try{this.budget.runCharged(callback)}catch(error){
this.reportUncaughtError(formatError(error))}}async#scheduleLinkExtraction(){this.budget.close();const{
timeout}=this.parameters;this.budget=new TimeBudget(timeout&&timeout+PENDING_REQUESTS_TIMEOUT_MS,()=>this.#abortLinkExtraction(
`the task's code did not finish within pageFunctionTimeout (${timeout} ms)`));const{pendingRequests}=this.
page.network;await null;if(pendingRequests.size){const allSettled=Native.Promise.allSettled(pendingRequests);
await Native.Promise.race([allSettled,sleep(PENDING_REQUESTS_TIMEOUT_MS)])}try{this.budget.runCharged(
()=>this.extractLinks());this.endVisit()}catch(error){this.#abortLinkExtraction(formatError(error))}}#abortLinkExtraction(error){
this.linkFilter.errors.add(`Following links failed: ${error}`);this.endVisit()}#addClickLink(element,href){
const isLink=element.localName==="a"&&href;const target=isLink?element:element.closest(`${LINKS}, bu\
tton, input`);if(target instanceof HTMLButtonElement||target instanceof HTMLInputElement){const isSubmitter=SUBMIT_TYPES.
test(target.type)&&!target.matches(":disabled");if(isSubmitter&&target.form)this.addFormLink(target.
form,target,element);else if(target.parentElement)this.#addClickLink(target.parentElement)}else if(target){
const isMainFrame=!findFrame(parseTarget(target.getAttribute("target")),this.page.document);const url=isLink?
href:getHref(target)??"";this.addLink({type:"LinkClicked",url,element,isMainFrame})}}};function installFormShims(){
const{prototype}=HTMLFormElement;wrapMethod(prototype,"submit",(_,form)=>visitsByDocument.get(form.ownerDocument)?.
addFormLink(form,null));wrapMethod(prototype,"requestSubmit",(_,form,[submitter])=>{const visit=visitsByDocument.
get(form.ownerDocument);if(visit&&(form.noValidate||submitter?.formNoValidate||form.checkValidity())){
visit.addFormLink(form,submitter??null)}})}var BLOCK_TAGS=new Set(`address article aside blockquote body caption center dd details dialog dir d\
iv dl dt fieldset
   figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol
   optgroup option p pre search section summary table tbody td tfoot th thead tr ul`.split(/\s+/));var HIDDEN_TAGS=new Set(
["script","style","template","noscript","head","iframe"]);var getTag=node=>Reflect.get(Element.prototype,
"localName",node);var getFirstChild=node=>Reflect.get(Node.prototype,"firstChild",node);var getNextSibling=node=>Reflect.
get(Node.prototype,"nextSibling",node);function computeInnerText(root){if(HIDDEN_TAGS.has(root.localName))
return root.textContent??"";const lines=[];let line="";let isPreformatted=false;const endLine=(keepsEmptyLine=false)=>{
const text=isPreformatted?line.trimEnd():line.replace(/[ \t\n\r\f]+/g," ").trim();if(text||keepsEmptyLine)
lines.push(text);line=""};const appendNode=node=>{if(node instanceof Text)line+=node.data;const tag=node instanceof
Element&&getTag(node);if(!tag||HIDDEN_TAGS.has(tag))return;if(tag==="br")return endLine(true);const isBlock=BLOCK_TAGS.
has(tag);const wasPreformatted=isPreformatted;if(isBlock)endLine();isPreformatted||=tag==="pre";for(let child=getFirstChild(
node);child;child=getNextSibling(child))appendNode(child);if(isBlock)endLine();isPreformatted=wasPreformatted};
appendNode(root);endLine();return lines.join("\n").trim()}function installInnerTextShim(){defineProperty(
HTMLElement.prototype,"innerText",{...getOwnPropertyDescriptor(HTMLElement.prototype,"innerText"),get(){
return computeInnerText(this)}})}var METADATA_HEADER="x-crawler-metadata";var LOCAL_URL=/^(?:data|blob):/;var NativeRequest=Request;var nativeFetch=fetch.
bind(globalThis);var UnrestrictedRequest=class _UnrestrictedRequest extends NativeRequest{constructor(input,options){
if(!(input instanceof NativeRequest)&&!Native.URL.canParse(input)){throw new TypeError(`A worker's r\
equest needs a full URL, not ${input}`)}super(input,options);const headers=new Headers(options?.headers??
(input instanceof NativeRequest?input.headers:{}));const impliedType=super.headers.get("content-type");
if(impliedType&&!headers.has("content-type"))headers.set("content-type",impliedType);defineProperty(
this,"headers",{value:headers})}clone(){return new _UnrestrictedRequest(super.clone(),{headers:this.
headers})}};function buildEndpointUrl(requestFields){return`${location.origin}/download?${encodeURIComponent(
toJson(requestFields))}`}function parseMetadata(header){return header?parseJson(decodeURIComponent(header)):
{}}async function sendRequest(request,visitFields,onMetadata){const{url,method,mode,credentials,redirect,
signal}=request;if(LOCAL_URL.test(url))return nativeFetch(request);const headers=[...request.headers];
const endpointUrl=buildEndpointUrl({...visitFields,url,method,mode,credentials,redirect,headers});const body=await request.
arrayBuffer();const response=await nativeFetch(endpointUrl,{method:"POST",body,signal});const metadata=parseMetadata(
response.headers.get(METADATA_HEADER));onMetadata?.(metadata);if(metadata.error)throw new TypeError(
`Failed to fetch: ${metadata.error}`);return applyMetadata(response,metadata,url)}function applyMetadata(response,metadata,requestUrl){
const cloneResponse=response.clone.bind(response);const headers=new Headers;for(const[name,value]of metadata.
headers){if(/^[\w!#$%&'*+.^`|~-]+$/.test(name))headers.append(name,value)}return Object.defineProperties(
response,{url:{value:metadata.url},redirected:{value:metadata.url!==requestUrl},headers:{value:headers},
clone:{value:()=>applyMetadata(cloneResponse(),metadata,requestUrl)}})}var PageNetwork=class{unsentCookieLines=[];pendingRequests=new Native.Set;isClosed=false;constructor(visitId,documentUrl,cookies){
this.visitId=visitId;this.documentUrl=documentUrl;this.cookies=cookies}setCookie(line){if(/;\s*httponly\s*(?:;|$)/i.
test(line))return;const pair=line.split(";")[0].trim();const name=pair.split("=")[0];const pairs=this.
cookies?this.cookies.split("; "):[];const index=pairs.findIndex(other=>other.split("=")[0]===name);const expiresAt=Native.
Date.parse(/;\s*expires=([^;]+)/i.exec(line)?.[1]??"");const maxAge=/;\s*max-age=(-?\d+)/i.exec(line);
const hasExpired=maxAge?+maxAge[1]<=0:expiresAt<getEpochTime();pairs.splice(index<0?pairs.length:index,
1,...hasExpired?[]:[pair]);this.cookies=pairs.join("; ");this.unsentCookieLines.push(line)}drainVisitFields(){
return{visit:this.visitId,cookieLines:this.unsentCookieLines.splice(0)}}updateCookies(metadata){if(!this.
unsentCookieLines.length)this.cookies=metadata.cookies??this.cookies}trackRequest(request){const removeRequest=()=>this.
pendingRequests.delete(request);this.pendingRequests.add(request);request.then(removeRequest,removeRequest)}createRequest(input,options){
const target=input instanceof NativeRequest?input:this.documentUrl.resolveReference(`${input}`);if(!target)
throw new TypeError(`Failed to parse URL from ${input}`);return new NativeRequest(target,options)}async fetch(input,options){
if(this.isClosed)return new Native.Promise(()=>{});const request=this.createRequest(input,options);const response=sendRequest(
request,this.drainVisitFields(),metadata=>this.updateCookies(metadata));this.trackRequest(response);
return await response}};function createXhrClass(network){return class extends XMLHttpRequest{#request={};#isAsync=true;constructor(){
super();this.addEventListener("readystatechange",()=>{if(this.readyState===this.DONE)network.updateCookies(
this.#metadata)})}open(method,url,...rest){const[isAsync,username,password]=rest.length?rest:[true];
const target=new Native.URL(network.documentUrl.resolveReference(`${url}`));if(username)assign(target,
{username,password:password??""});this.#request={method:method.toUpperCase(),url:target.href,headers:[],
isXhr:true};this.#isAsync=isAsync;super.open(method,target,isAsync)}setRequestHeader(name,value){this.#request.
headers.push([name,`${value}`])}send(body){if(network.isClosed)return;if(!LOCAL_URL.test(this.#request.
url)){const credentials=this.withCredentials?"include":"same-origin";const fields={...this.#request,
...network.drainVisitFields(),credentials};super.open("POST",buildEndpointUrl(fields),this.#isAsync)}
if(this.#isAsync){network.trackRequest(new Native.Promise(resolve=>this.addEventListener("loadend",resolve)))}
super.send(/^(?:GET|HEAD)$/.test(this.#request.method)?null:body)}get#metadata(){return parseMetadata(
super.getResponseHeader(METADATA_HEADER))}get responseURL(){return this.#metadata.url??""}get response(){
return this.responseType==="document"?this.responseXML:super.response}get responseXML(){const parsed=super.
responseXML;if(parsed&&!documentUrls.has(parsed))new DocumentUrl(parsed,this.responseURL);return parsed}getAllResponseHeaders(){
return super.getAllResponseHeaders().replace(new RegExp(`^${METADATA_HEADER}:.*\r
`,"m"),"")}}}var MAX_LOCAL_STORAGES=1e3;var localStorages=new Native.Map;function createStorage(){const storage=Object.
create({get length(){return Object.keys(storage).length},key:index=>Object.keys(storage)[index]??null,
getItem:key=>Object.hasOwn(storage,key)?`${storage[key]}`:null,setItem:(key,value)=>void(storage[key]=
`${value}`),removeItem:key=>void delete storage[key],clear:()=>Object.keys(storage).forEach(key=>delete storage[key])});
return storage}function getLocalStorage(identity,origin){const key=`${identity} ${origin}`;const storage=localStorages.
get(key)??createStorage();localStorages.delete(key);localStorages.set(key,storage);if(localStorages.
size>MAX_LOCAL_STORAGES)localStorages.delete([...localStorages.keys()][0]);return storage}var FRAME_INTERVAL_MS=16;var nativeSetInterval=setInterval.bind(globalThis);function parseDocument({
mediaType,text}){if(/[/+]xml$/.test(mediaType)){const type=mediaType==="application/xhtml+xml"?mediaType:
"application/xml";return new DOMParser().parseFromString(text,type)}const isHtml=mediaType==="text/h\
tml"||!mediaType;const parsed=Document.parseHTMLUnsafe(isHtml?text:"<pre></pre>");if(!isHtml)parsed.
body.children[0].textContent=text;return parsed}function createLocation(documentUrl,navigate){const shim={
assign:navigate,replace:navigate,reload(){},toString:()=>documentUrl.href};const parseUrl=()=>new Native.
URL(documentUrl.href);defineProperty(shim,"href",{enumerable:true,get:shim.toString,set:navigate});for(const part of URL_PART_NAMES){
defineProperty(shim,part,{enumerable:true,get:()=>parseUrl()[part],set:value=>navigate(assign(parseUrl(),
{[part]:value}).href)})}return shim}function getBoundMember(owner,key){const value=owner[key];const isMethod=typeof value===
"function"&&/^[a-z]/.test(key)&&key!=="eval";return isMethod?value.bind(owner):value}var WindowShim=class{isClosed=false;onCandidate=()=>{};runTimerCallback=callback=>callback();#timerIds=new Native.
Set;constructor(visitId,source){this.source=source;this.document=parseDocument(source);this.documentUrl=
new DocumentUrl(this.document,source.url,source.charset);this.network=new PageNetwork(visitId,this.documentUrl,
source.cookies);const globals=assign(Object.create(null),this.#createTimerFunctions(),{document:this.
document,name:"",open:url=>(url&&this.#navigateTo(url),null),close(){},stop(){}});this.window=new Proxy(
globals,{has:(_,key)=>key in globals||key in window,get:(_,key)=>key in globals?Reflect.get(globals,
key):getBoundMember(window,key)});for(const alias of["window","self","top","parent","frames","global\
This"]){globals[alias]=this.window}const locationShim=createLocation(this.documentUrl,url=>this.#navigateTo(
url));defineProperty(globals,"location",{get:()=>locationShim,set:locationShim.assign});for(const[key,
createMember]of Object.entries(this.#getMemberFactories(source))){defineLazyProperty(globals,key,createMember)}
this.#shimDocument(source)}close(){this.isClosed=this.network.isClosed=true;this.#timerIds.forEach(nativeClearTimeout)}listAddedScripts(){
return[...this.document.querySelectorAll("script[src]")].map(script=>`${script.getAttribute("src")}`).
filter(reference=>!this.source.text.includes(reference.split("?")[0])).map(reference=>this.documentUrl.
resolveReference(reference))}#getMemberFactories({userAgent,identity}){const{document:document2,documentUrl,
network}=this;return{origin:()=>this.window.location.origin,navigator:()=>new Proxy(navigator,{get:(target,key)=>key===
"userAgent"?userAgent:getBoundMember(target,key)}),history:()=>this.#createHistory(),localStorage:()=>getLocalStorage(
identity,this.window.origin),sessionStorage:createStorage,addEventListener:()=>getBoundMember(document2,
"addEventListener"),removeEventListener:()=>getBoundMember(document2,"removeEventListener"),dispatchEvent:()=>getBoundMember(
document2,"dispatchEvent"),fetch:()=>network.fetch.bind(network),XMLHttpRequest:()=>createXhrClass(network),
Request:()=>new Proxy(NativeRequest,{construct:(_,[input,options])=>network.createRequest(input,options)}),
DOMParser:()=>class extends DOMParser{parseFromString(text,type){const parsed=super.parseFromString(
text,type);new DocumentUrl(parsed,documentUrl.href);return parsed}}}}#shimDocument({mediaType,charset}){
const getters={defaultView:()=>this.window,domain:()=>this.window.location.hostname,contentType:()=>mediaType||
"text/html",characterSet:()=>getCanonicalCharset(charset),charset:()=>getCanonicalCharset(charset),readyState:()=>"\
complete"};for(const[key,get]of Object.entries(getters))defineProperty(this.document,key,{get});defineProperty(
this.document,"cookie",{get:()=>this.network.cookies,set:line=>this.network.setCookie(`${line}`)})}#createHistory(){
const setState=(state,_title,url)=>{history.state=state;if(url)this.#changeUrl(this.documentUrl.resolveReference(
`${url}`))};const history={state:null,length:1,back(){},forward(){},go(){}};return assign(history,{pushState:setState,
replaceState:setState})}#navigateTo(reference){const url=this.documentUrl.resolveReference(`${reference}`);
const isSameDocument=url.startsWith(`${stripFragment(this.documentUrl.href)}#`);if(isSameDocument)this.#changeUrl(
url);else this.onCandidate({type:"Other",url})}#changeUrl(url){this.onCandidate({type:"OnUrlChanged",
url});this.documentUrl.href=url||this.documentUrl.href}#createTimerFunctions(){const wrapTimer=startTimer=>(callback,delay=0,...args)=>{
if(this.isClosed)return 0;const id=startTimer(()=>this.runTimerCallback(()=>apply(callback,this.window,
args)),delay);this.#timerIds.add(id);return id};const setTimeout2=wrapTimer(nativeSetTimeout);const clearTimer=id=>void(this.#timerIds.
delete(id)&&nativeClearTimeout(id));return{setTimeout:setTimeout2,setInterval:wrapTimer(nativeSetInterval),
requestAnimationFrame:callback=>setTimeout2(()=>callback(getMonotonicTime()),FRAME_INTERVAL_MS),clearTimeout:clearTimer,
clearInterval:clearTimer,cancelAnimationFrame:clearTimer}}};var HandlerChain=class{#runningHandlers=[];#workers;constructor(workers){this.#workers=workers}runHandlers(handlerName,initialValue,context,innermost){
const workers=this.#workers.filter(({handlers})=>handlers[handlerName]);const runHandlerAt=async(index,value)=>{
if(index===workers.length)return await innermost(value);const next=(nextValue=value)=>runHandlerAt(index+
1,nextValue);return await this.callHandler(workers[index],handlerName,[value,context,next])};return runHandlerAt(
0,initialValue)}async callHandler({name,handlers},handlerName,args){const label=`${handlerName} in ${name}`;
this.#runningHandlers.push(label);try{return await handlers[handlerName]?.(...args)}catch(error){throw error instanceof
Error?error:new Error(`${formatError(error)} (from ${label})`)}finally{this.#runningHandlers.splice(
this.#runningHandlers.lastIndexOf(label),1)}}formatTimeoutError(field,timeoutMs){const label=this.#runningHandlers.
at(-1);return`A worker did not finish within ${field} (${timeoutMs} ms)${label?`: ${label}`:""}`}};var HANDLER_NAMES=["start","fetch","html","index","end"];var IMPORT_ERROR="cannot import. Bundle it \
first: esbuild worker.js --bundle --format=esm --outfile=dist/worker.js";var WorkerRuntime=class{#workers=[];#logLineCount=0;#config;constructor(config){
this.#config=config}installGlobals(){const writeLine=(level,text)=>{if(++this.#logLineCount>this.#config.
limits.maxLogLines)return;window.writeWorkerLog(toJson([{kind:"log",level,text}]))};assign(window,{Request:UnrestrictedRequest,
console:createConsole(writeLine),fetch:async(input,options)=>await sendRequest(new UnrestrictedRequest(
input,options),{})});const logUncaught=error=>writeLine("error",`Uncaught ${formatError(error)}`);window.
addEventListener("error",event=>logUncaught(event.error));window.addEventListener("unhandledrejectio\
n",event=>logUncaught(event.reason))}resetLogLimit(){this.#logLineCount=0}async loadWorker(source){const name=decodeURIComponent(
source.slice(source.lastIndexOf("task://")+"task://".length));const url=Native.URL.createObjectURL(new Blob(
[source],{type:"text/javascript"}));const errorLine=await evaluateModule(url);try{const handlers=(await import(url)).
default;const invalidName=HANDLER_NAMES.find(key=>handlers?.[key]&&typeof handlers[key]!=="function");
if(invalidName)return`has a ${invalidName} that is not a function`;if(typeof handlers!=="object"||handlers===
null){return`should export default an object with any of the handlers ${HANDLER_NAMES.join(", ")}`}this.#workers.
push({name,handlers});return""}catch(error){if(/module specifier|dynamically imported module|require is not defined/.
test(`${error}`))return IMPORT_ERROR;const hasRun=`${error?.stack}`.includes("task://");return error instanceof
SyntaxError&&!hasRun?`has a syntax error at line ${errorLine} of ${name}: ${error.message}`:`failed:\
 ${formatError(error)}`}}listFetchWorkers(){return this.#workers.filter(({handlers})=>handlers.fetch).
map(({name})=>name)}createChain(){return new HandlerChain(this.#workers)}createContext(members){const{
runId,taskId,customData}=this.#config;const context={...members,runId,taskId};defineLazyProperty(context,
"customData",()=>parseJson(customData));return context}async runLifecycleHandlers(handlerName){this.
resetLogLimit();try{const chain=this.createChain();for(const worker of this.#workers)await chain.callHandler(
worker,handlerName,[this.createContext({})]);return""}catch(error){return formatError(error)}}fetchPage(visitId,pageRequest,[
field,timeoutMs]){return new Native.Promise(resolve=>{const chain=this.createChain();const sendResult=result=>{
budget.close();resolve(toJson(result))};const budget=new TimeBudget(timeoutMs,()=>sendResult({error:chain.
formatTimeoutError(field,timeoutMs)}));const sendError=error=>sendResult({error:`A worker failed: ${formatError(
error)}`});postBackgroundTask(()=>budget.runCharged(()=>this.#runFetchHandlers(visitId,pageRequest,chain,
budget).then(sendResult,sendError)))})}async#runFetchHandlers(visitId,pageRequest,chain,budget){const request=new UnrestrictedRequest(
stripCredentials(pageRequest.url),pageRequest);const{url}=request;const context=this.createContext({
url,request});const response=await chain.runHandlers("fetch",request,context,async input=>{const copy=input instanceof
NativeRequest?input.clone():new UnrestrictedRequest(input);budget.isPaused=true;try{return await sendRequest(
copy,{visit:visitId,isPage:true,isSameUrl:copy.url===url})}finally{budget.isPaused=false}});if(!(response instanceof
Response)){throw`fetch in ${this.listFetchWorkers().join(" or ")} should return a Response`}const body=new Uint8Array(
await response.arrayBuffer()).toBase64();const{status,headers}=response;const hasStringBody=!response.
url&&headers.get("content-type")==="text/plain;charset=UTF-8";if(hasStringBody)headers.set("content-\
type","text/html; charset=utf-8");return{url:response.url,status,headers:[...headers],body}}};async function evaluateModule(url){
let errorLine=0;const onError=event=>errorLine=event.lineno;window.addEventListener("error",onError);
await new Native.Promise(resolve=>{const script=document.createElement("script");document.head.append(
assign(script,{type:"module",src:url,onload:resolve,onerror:resolve}))});window.removeEventListener(
"error",onError);return errorLine}function getPublicHref(link){return stripCredentials(getHref(link)??"")}function indexLinksByUrl(page){
const links=new Native.Map;for(const link of page.querySelectorAll(LINKS)){const url=getPublicHref(link);
if(!links.has(url)&&isHttpUrl(url))links.set(url,link)}return links}function extractContent(page,url,{
cleanupSelector,contentSelector,titleSelector}){const links=[...indexLinksByUrl(page).keys()];const keywords=page.
querySelector("meta[name=keywords i]")?.getAttribute("content")??"";const language=page.documentElement.
getAttribute("lang")||null;if(cleanupSelector)page.querySelectorAll(cleanupSelector).forEach(element=>element.
remove());const heading=titleSelector&&page.querySelector(titleSelector);const sections=contentSelector?
[...page.querySelectorAll(contentSelector)].filter(section=>!section.parentElement?.closest(contentSelector)):
[page.body??page.documentElement].filter(Boolean);return{status:"ok",url:stripCredentials(url),title:collapseWhitespace(
heading&&computeInnerText(heading))||collapseWhitespace(page.title),content:sections.map(computeInnerText).
filter(Boolean).join("\n"),language,tags:keywords.split(",").map(collapseWhitespace).filter(Boolean),
links,customFields:{}}}var WorkerVisit=class extends HtmlVisit{#pageLinks=new Native.Map;#ruleMatches=[];#resultUrls=null;#runtime;#chain;constructor(config,parameters,page,scope,runtime){
super(config,parameters,page,scope);this.#runtime=runtime;this.#chain=runtime.createChain()}runPageFunction(){
super.runPageFunction(()=>this.#runHandlers())}formatTimeoutError(){return this.#chain.formatTimeoutError(
"pageFunctionTimeout",this.parameters.timeout)}findRuleMatches(){const isRemoved=url=>this.#pageLinks.
has(url)&&this.#resultUrls?.has(url)===false;return this.#ruleMatches.filter(({element})=>!isRemoved(
getPublicHref(element)))}extractLinks(){super.extractLinks();if(!this.mayFollowLinks)return;for(const url of this.#resultUrls??
this.#pageLinks.keys()){const element=this.#pageLinks.get(url);const href=element&&getHref(element);
const urlWithCredentials=href&&stripCredentials(href)===url?href:url;if(element)this.addLink({type:"\
FoundLink",url:urlWithCredentials,element});else this.#addWorkerLink(url)}}async#runHandlers(){this.
surveyLinks();this.#pageLinks=indexLinksByUrl(this.page.document);this.#ruleMatches=super.findRuleMatches();
const context=this.#createWorkerContext();let result=await this.#chain.runHandlers("html",{window:this.
window},context,page=>{if(!page?.window?.document)throw new TypeError("next, in html, takes the page");
return extractContent(page.window.document,this.page.source.url,this.config)});if(Array.isArray(result?.
links)){const urls=result.links.map(url=>`${url}`);this.#resultUrls=new Native.Set(urls.map(url=>this.#pageLinks.
has(url)?url:this.page.documentUrl.resolveReference(url)))}this.skipsOutput=true;if((result?.status??
"ok")!=="ok")return result;await this.#chain.runHandlers("index",result,context,indexed=>{this.skipsOutput=
false;return result=indexed});return result}#createWorkerContext(){const{source}=this.page;const{url,
status,text}=source;const context=this.#runtime.createContext({url});defineLazyProperty(context,"req\
uest",()=>{const fields=parseJson(this.parameters.request);const{method,label,depth,uniqueKey,interceptRequestData}=fields;
const request=new UnrestrictedRequest(stripCredentials(fields.url),{method,body:fields.postData});return assign(
request,{label,depth,uniqueKey,interceptRequestData})});defineLazyProperty(context,"response",()=>{const response=new Response(
text,{status:status>=200&&status<300?200:500});defineProperty(response,"status",{value:status});return applyMetadata(
response,source,resolveUrl(context.request.url,url))});return context}#addWorkerLink(url){const element=assign(
this.page.document.createElement("a"),{href:url});const rule=this.followRules?.matchFollowRule(element,
url);if(rule)this.followRules?.addLink({element,url,rule});else this.addLink({type:"FoundLink",url,element})}};function install(taskConfig){const config=rewriteTaskFunctions(taskConfig);const createScope=createScopeFactory(
config);const workers=new WorkerRuntime(config);const visits=new Native.Map;startChargingBudgets();installInnerTextShim();
installUrlShims();installFormShims();observeTaskErrors(config.hasWorkers);if(config.hasWorkers)workers.
installGlobals();function startVisit(parameters,source){const page=new WindowShim(parameters.id,source);
const scope=createScope(page.window);const visit=config.hasWorkers?new WorkerVisit(config,parameters,
page,scope,workers):new HtmlVisit(config,parameters,page,scope);workers.resetLogLimit();visits.set(parameters.
id,visit);postBackgroundTask(()=>page.isClosed||visit.startVisit());return pollEvents(parameters.id)}
async function pollEvents(visitId){const visit=visits.get(visitId);const events=await visit.channel.
pollEvents();if(visit.hasEnded&&!visit.channel.hasEvents)visits.delete(visitId);return events}function cancelVisit(visitId){
visits.get(visitId)?.endVisit();visits.delete(visitId)}return{startVisit,pollEvents,cancelVisit,loadCharset,
loadWorker:workers.loadWorker.bind(workers),runLifecycleHandlers:workers.runLifecycleHandlers.bind(workers),
fetchPage:workers.fetchPage.bind(workers),hasFetchHandler:()=>workers.listFetchWorkers().length>0}}return __toCommonJS(shared_tab_exports);})();
